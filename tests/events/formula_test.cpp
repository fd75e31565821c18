#include "profile/formula.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "support/text.h"

namespace likwid_auto::profile {
namespace {

Group group_with_formula(const std::string& formula) {
    return {"G",
            "",
            {{"a", "PMC1", false, ""},
             {"b", "PMC10", false, ""},
             {"c", "PMC2:EDGEDETECT:THRESHOLD=0x1", false, ""},
             {"d", "MISSING", false, ""}},
            {{"M", formula}}};
}

Count evaluated(const std::string& formula) {
    Machine machine;
    machine.clock_hz = 2e9;
    machine.sockets = 2;
    machine.numa_domains = 8;
    const Count events[] = {{6.0}, {4.0, 0.5}, {3.0}, {}};
    return GroupFormulas(group_with_formula(formula)).evaluate(events, 0.5, machine).at(0);
}

TEST(Formula, SpeaksLikwidsDialect) {
    const std::pair<const char*, double> cases[] = {
        {"PMC1/PMC10", 1.5},
        {"1.E-06*PMC1/time", 12e-6},
        {"1.0E-06*(PMC1*2.0+PMC10)/inverseClock", 32000},
        {"PMC2:EDGEDETECT:THRESHOLD=0x1*2", 6},
        {"PMC2+1", 4},
        {" pmc1 - - 1 ", 7},
        {"num_sockets*num_numadomains+true+false", 17},
        {"-2^2", 4},
        {"0-2^2", -4},
        {"2^3^2", 512},
        {"2^-1", 0.5},
        {"-(1+1)^2", 4},
        {"-max(1,2)^2", 4},
        {"2*7%4", 2},
        {"8/4/2", 1},
        {"min(3,1,2)+MAX(3,1,2)+sum(1,2,3)", 10},
        {"avg(1,2,6)+mean(1,3)", 5},
        {"median(9,1,2)+median(1,2,4,9)", 5},
        {"var(1,3)", 1},
        {"log(exp(2))+sqrt(9)+cbrt(8)+abs(-1)+floor(1.5)+ceil(1.5)", 11},
        {"arcsin(sin(.5))+arctan(0)", 0.5},
    };
    for (const auto& [formula, expected] : cases) {
        EXPECT_NEAR(evaluated(formula).value.value_or(NAN), expected, 1e-9) << formula;
    }
}

TEST(Formula, UnknownIsNeverANumber) {
    for (const char* formula : {"MISSING", "0*MISSING", "max(MISSING,1)", "MISSING^0", "1/0", "0/0", "max(0/0,1)",
                                "min(1,sqrt(-1))", "log(0)"}) {
        EXPECT_EQ(evaluated(formula).value, std::nullopt) << formula;
    }
    const Count events[] = {{1.0}, {1.0}, {1.0}, {1.0}};
    EXPECT_EQ(GroupFormulas(group_with_formula("PMC1*inverseClock")).evaluate(events, 1, {})[0].value, std::nullopt);
}

TEST(Formula, IsAnEstimateOnlyIfAnEventThatItUsesIs) {
    EXPECT_EQ(evaluated("PMC1/time").coverage, 1);
    EXPECT_EQ(evaluated("PMC1/PMC10").coverage, 0.5);
}

TEST(Formula, RefusalNamesTheMetricAndTheCause) {
    const std::pair<std::string, const char*> cases[] = {
        {"PMC3", "unknown name 'PMC3'"},
        {"tme", "the nearest is 'time'"},
        {"rint(1)", "unknown function"},
        {"", "ends where"},
        {"1+", "ends where"},
        {"(1", "')' is missing"},
        {"1)", "unexpected ')'"},
        {"1,2", "unexpected ',2'"},
        {"(1,2)", "','"},
        {"sqrt(1,2)", "','"},
        {"2 PMC1", "unexpected 'PMC1'"},
        {"PMC1=2", "unknown name"},
        {"1<2", "unexpected '<2'"},
        {"1e999", "unexpected"},
        {std::string(5000, '('), "longer than 4096"},
    };
    for (const auto& [formula, cause] : cases) {
        EXPECT_THAT([text = formula] { evaluated(text); },
                    testing::ThrowsMessage<InputError>(
                        testing::AllOf(testing::StartsWith("metric 'M': "), testing::HasSubstr(cause))))
            << formula;
    }
}

struct RandomFormula {
    std::string text;
    double value;
};

RandomFormula random_formula(std::mt19937& random, int depth) {
    if (depth == 0) {
        const RandomFormula leaves[] = {{"PMC1", 6}, {"PMC10", 4}, {"time", 0.5}, {"1.E+01", 10}, {"-PMC2", -3}};
        return leaves[random() % std::size(leaves)];
    }
    const auto left = random_formula(random, depth - 1);
    const auto right = random_formula(random, static_cast<int>(random() % static_cast<unsigned>(depth)));
    switch (random() % 5) {
        case 0: return {fmt::format("({}+{})", left.text, right.text), left.value + right.value};
        case 1: return {fmt::format("({}-{})", left.text, right.text), left.value - right.value};
        case 2: return {fmt::format("({}*{})", left.text, right.text), left.value * right.value};
        case 3: return {fmt::format("(-{}^2)", left.text), left.value * left.value};
        default: return {fmt::format("max({},{})", left.text, right.text), std::max(left.value, right.value)};
    }
}

TEST(FormulaProperty, AgreesWithDirectArithmetic) {
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        const auto [text, value] = random_formula(random, 4);
        EXPECT_NEAR(evaluated(text).value.value_or(NAN), value, 1e-9 * (1 + std::abs(value))) << text;
    }
}

TEST(FormulaProperty, AnyTextGivesAFiniteNumberNothingOrARefusal) {
    const char* pieces[] = {"PMC1", "(",    ")", "-", "+", "*", "/", "%",   "^",
                            ",",    "max(", "1", "0", ".", "e", " ", "\xff"};
    std::mt19937 random(2);
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string text;
        for (auto length = random() % 7; length > 0; --length) text += pieces[random() % std::size(pieces)];
        try {
            EXPECT_TRUE(std::isfinite(evaluated(text).value.value_or(0))) << text;
            ++accepted;
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), testing::StartsWith("metric 'M': "));
        }
    }
    EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace likwid_auto::profile
