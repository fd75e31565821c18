// The names and loops of sampled code, in libraries that come and go and in real programs.
#include <random>
#include <sstream>

#include "tests/sampling/sampled_run.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;

class SampledCode : public testing::Test {
protected:
    void SetUp() override { SKIP_WITHOUT_PERF_EVENT(); }

    std::string copy_of(const std::string& library) const {
        fs::copy_file(subject(library), files_ / library);
        return files_ / library;
    }

    static Json launched(const Arguments& command) { return SampledRun(command, {}, SampledRun::launcher).json; }

    Scratch files_;
};

TEST_F(SampledCode, LibrariesThatAreUnloadedAndDeletedKeepTheirNames) {
    const Json all = launched({subject("loading"), copy_of("loaded_first.so"), "first_work",
                               copy_of("loaded_second.so"), "second_work"})
                         .at("sampling");
    std::map<std::string, double> shares;
    for (const Json& spot : all.at("hot")) {
        if (spot.at("share") < 0.05 || spot.at("module").is_null()) continue;
        shares[spot.at("module").get<std::string>() + ' ' + spot.at("function").get<std::string>()] = spot.at("share");
        EXPECT_FALSE(spot.at("lines").empty());
    }
    const auto near = [](double share) { return testing::DoubleNear(share, 0.08); };
    EXPECT_THAT(shares, testing::ElementsAre(testing::Pair("loaded_first.so first_work", near(1. / 6)),
                                             testing::Pair("loaded_first.so hidden_work", near(1. / 3)),
                                             testing::Pair("loaded_second.so hidden_work", near(1. / 3)),
                                             testing::Pair("loaded_second.so second_work", near(1. / 6))));
}

TEST_F(SampledCode, AStrippedLibraryGivesASymbolOnlyForItsOwnAddresses) {
    const Json all = launched({subject("loading"), copy_of("loaded_stripped.so"), "exported_work"}).at("sampling");
    EXPECT_NEAR(share_in(all, "exported_work"), 1. / 3, 0.1);
    const Json& top = all.at("hot").at(0);
    EXPECT_NEAR(top.at("share"), 2. / 3, 0.1);  // So all of its addresses have the function's offset.
    EXPECT_THAT(top.at("function").get<std::string>(),
                testing::MatchesRegex("loaded_stripped.so\\+0x[0-9a-f]+[048c]0"));
    EXPECT_EQ(top.at("caller"), "exported_work");
}

#ifdef WITH_ZYDIS

TEST_F(SampledCode, AScalarLoopGetsAFindingWithItsLineAndItsCompilersFlag) {
    for (const auto& [compiler, flag] :
         {std::pair("gcc", "-fopt-info-vec-missed"), std::pair("clang", "-Rpass-analysis=loop-vectorize")}) {
        const Json report = launched({subject(std::string("triad_scalar_") + compiler), "triad"});
        EXPECT_EQ(report.at("sampling").at("hot").at(0).at("vector_bits"), 64);
        const Json finding = finding_in(report, "scalar-loop");
        ASSERT_FALSE(finding.is_null()) << report;
        EXPECT_EQ(finding.at("line"), sampled_line("triad.c", "/* triad */"));
        EXPECT_EQ(finding.at("saving_s"), 0);
        EXPECT_THAT(finding.at("text").get<std::string>(), testing::Not(testing::HasSubstr("save")));
        EXPECT_THAT(finding.at("next_step").get<std::string>(), testing::HasSubstr(flag));
    }
}

TEST_F(SampledCode, AVectorLoopOrARecurrenceGetsNone) {
    const auto expect_loop = [](const std::string& program, const char* scenario, int bits, bool fma) {
        const Json report = launched({subject(program), scenario});
        EXPECT_EQ(report.at("sampling").at("hot").at(0).at("vector_bits"), bits) << program;
        EXPECT_EQ(report.at("sampling").at("hot").at(0).at("fma"), fma) << program;
        EXPECT_EQ(finding_in(report, "scalar-loop"), nullptr) << program;
    };
    expect_loop("triad_sse", "triad", 128, false);
    expect_loop("triad_scalar_gcc", "recurrence", 64, false);
    expect_loop("triad_scalar_clang", "recurrence", 64, false);
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) GTEST_SKIP() << "this CPU has no AVX2";
    expect_loop("triad_avx2", "triad", 256, true);
}

#elif defined(__x86_64__)

TEST_F(SampledCode, ABuildWithoutZydisSaysWhyItKnowsNoLoops) {
    const Json report = launched({subject("triad_scalar_gcc"), "triad"});
    EXPECT_TRUE(report.at("sampling").at("hot").at(0).at("vector_bits").is_null());
    EXPECT_THAT(report.at("notes").dump(), testing::HasSubstr("was built without Zydis"));
}

#endif

/// perf's hottest symbol, or else its hottest address, with the module.
std::pair<std::string, std::string> hottest_by_perf(const Arguments& command, const Scratch& directory) {
    Arguments record{"perf", "record", "--no-buildid-cache", "--no-bpf-event", "-e", "task-clock:u", "-F",
                     "1000", "--"};
    record.insert(record.end(), command.begin(), command.end());
    EXPECT_EQ(run(record, passive(), directory.path()).status, 0);
    std::istringstream lines(run({"perf", "report", "--stdio", "-q", "--sort", "dso,sym"}, {}, directory.path()).out);
    std::string share, module, level, symbol;
    lines >> share >> module >> level >> symbol;
    return {module, symbol};
}

TEST_F(SampledCode, TheTopFunctionOfDebiansProgramsIsThatOfPerf) {
    std::mt19937 random(1);
    std::string text;
    while (text.size() < 2'000'000) text += std::to_string(random() % 3000) + ' ';
    const std::string input = files_.write("text", text);
    if (!installed("perf") ||
        run({"perf", "record", "--no-buildid-cache", "--no-bpf-event", "-e", "task-clock:u", "true"}).status != 0)
        GTEST_SKIP() << "perf record does not work here";
    const std::vector<Arguments> commands{
        {"pigz", "-9", "-p2", "-c", input, input},
        {"xz", "-6", "-T2", "-c", input},
        {"gm", "convert", "-size", "700x700", "gradient:", "-gaussian", "12x6", "null:"}};
    for (const Arguments& command : commands) {
        if (!installed(command[0])) GTEST_SKIP() << command[0] << " is not installed";
        const auto [module, symbol] = hottest_by_perf(command, files_);
        Json hot = SampledRun(command, passive()).json.at("sampling").at("hot");
        if (hot.at(0).at("function") == "[system time]") hot.erase(0);
        const std::string ours = hot.at(0).at("function");
        EXPECT_EQ(hot.at(0).at("module"), module);
        if (!symbol.starts_with("0x")) {
            EXPECT_THAT(symbol, testing::StartsWith(ours));
            continue;
        }
        // No function that we name begins between ours and that address.
        const auto start_of = [](const std::string& name) {
            return std::stoull(name.substr(name.rfind('x') + 1), nullptr, 16);
        };
        EXPECT_LE(start_of(ours), start_of(symbol)) << ours << ' ' << symbol;
        for (const Json& spot : hot) {
            if (!spot.at("function").get<std::string>().starts_with(module + "+0x")) continue;
            const auto start = start_of(spot.at("function"));
            EXPECT_FALSE(start > start_of(ours) && start <= start_of(symbol)) << ours << ' ' << symbol;
        }
    }
}

}  // namespace
}  // namespace likwid_auto::test
