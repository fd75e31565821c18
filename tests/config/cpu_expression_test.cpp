#include "config/machine/cpu_expression.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <set>

#include "config/machine/machine.h"
#include "support/text.h"
#include "tests/support/command.h"

namespace likwid_auto::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* two_sockets =
    "pack:2 [numa] l3:1 l2:4 l1d:1 core:1 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)";

Topology synthetic(std::string_view description, std::string_view mask = "all") {
    setenv("HWLOC_SYNTHETIC", std::string(description).c_str(), 1);
    Topology topology = load_topology(Discovery::quick);
    unsetenv("HWLOC_SYNTHETIC");
    if (mask != "all") topology.restrict_to(parse_number_list(mask));
    return topology;
}

/// The list, or "ERROR: " and the message.
std::string answer(std::string_view expression, const Topology& topology,
                   PlainNumbers numbers = PlainNumbers::logical_in_mask) {
    try {
        return fmt::to_string(fmt::join(resolve_cpus(expression, topology, numbers).cpus, ","));
    } catch (const InputError& error) {
        return std::string("ERROR: ") + error.what();
    }
}

TEST(CpuExpression, GivesLikwidsAnswers) {
    const std::string table = test::read_file(test::source("tests/config/cpu_expressions.tsv"));
    std::string_view machine;
    Topology topology;
    int cases = 0;
    for (const auto line : split(table, '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        const auto fields = split(line, '\t');
        if (fields[0] == "machine") {
            machine = fields[1];
        } else if (fields[0] == "mask") {
            topology = synthetic(machine, fields[1]);
        } else {
            const std::string result = answer(fields[0], topology);
            EXPECT_EQ(result.substr(0, result.find(':')), fields[1]) << line << " gave " << result;
            ++cases;
        }
    }
    EXPECT_EQ(cases, 103);
}

TEST(CpuExpression, PlainNumbersOfTheVariableAreTheOsNumbers) {
    const Topology topology = synthetic(two_sockets, "2-5,10-13");
    EXPECT_EQ(answer("10,2", topology, PlainNumbers::os), "10,2");
    EXPECT_EQ(answer("N:0-1", topology, PlainNumbers::os), "2,3");
    const CpuList list = resolve_cpus("0-3", topology, PlainNumbers::os);
    EXPECT_THAT(list.cpus, ElementsAre(2, 3));
    EXPECT_THAT(list.warnings,
                ElementsAre("CPU 0-1 is not among those that this process may use (2-5,10-13) and is left out"));
    EXPECT_THAT(resolve_cpus("700, 5", std::vector{5, 700}).cpus, ElementsAre(700, 5));
}

TEST(CpuExpression, NeverWrapsInSilence) {
    const Topology topology = synthetic(two_sockets);
    for (const char* wrapping : {"S0:9", "E:S0:10", "E:S0:6:1:2", "E:S1", "S:scatter:20", "S:balanced:17"}) {
        EXPECT_EQ(resolve_cpus(wrapping, topology, PlainNumbers::os).warnings.size(), 1U) << wrapping;
    }
    for (const char* fitting : {"S0:7", "E:S0:8", "E:S0:4:1:2", "E:N", "S:scatter:16"}) {
        EXPECT_THAT(resolve_cpus(fitting, topology, PlainNumbers::os).warnings, IsEmpty()) << fitting;
    }
}

TEST(CpuExpression, NamesTheCause) {
    const Topology topology = synthetic(two_sockets, "4-7");
    const std::pair<const char*, const char*> cases[] = {
        {"S2:0", "no domain \"S2\"; this machine has N, S0 to S1, D0 to D1, C0 to C1, M0 to M1"},
        {"S0:0", "domain S0 has none of the CPUs that this process may use (4-7)"},
        {"0 1", "\"0 1\" is neither a number nor a range"},
        {"-1", "\"-1\" is neither"},
        {"0-2147483647", "longer than 8192 CPUs"},
        {"99999999999999999999", "is neither"},
        {"E:N:8192@E:N:1", "longer than 8192 CPUs"},
        {"E:N:2:0:1", "the chunk must be from 1"},
        {"S:scater", "neither indices nor scatter"},
        {"0@", "a term is empty"},
        {"0\x1b[2J", "\\x1b"},
    };
    for (const auto& [expression, cause] : cases) EXPECT_THAT(answer(expression, topology), HasSubstr(cause));
}

TEST(CpuExpression, SocketOneIsNotSocketTen) {
    EXPECT_EQ(answer("S1:scatter", synthetic("pack:12 core:2 pu:1")), "2,3");
}

TEST(CpuExpression, DiesAndMemoryWithoutCpus) {
    EXPECT_EQ(answer("D:scatter:4", synthetic("pack:2 die:2 core:2 pu:1")), "0,2,4,6");
    EXPECT_EQ(answer("M:scatter", synthetic("pack:2 [numa] [numa] core:2 pu:1")), "0,2,1,3");
}

std::string random_expression(std::mt19937& random) {
    const auto pick = [&](std::initializer_list<const char*> choices) {
        return std::string(choices.begin()[random() % choices.size()]);
    };
    std::string text = pick({"", "E:", "L:", ""}) + pick({"N", "S0", "S1", "S", "M", "C1", "3", "0-5"});
    for (auto fields = random() % 4; fields > 0; --fields) {
        text += pick({":", ":", ":", ",", "@", "-"}) + pick({"0", "1", "2", "7", "1-3", "scatter", "cbalanced", ""});
    }
    return text;
}

TEST(CpuExpression, AnyExpressionStaysInAnyMaskWhateverItsCaseAndBlanks) {
    std::mt19937 random(1);
    const Topology whole = synthetic(two_sockets);
    int resolved = 0;
    for (int round = 0; round < 4000; ++round) {
        std::vector<int> mask;
        for (int cpu = 0; cpu < 16; ++cpu) {
            if (random() % 3 != 0) mask.push_back(cpu);
        }
        Topology topology = whole;
        topology.restrict_to(mask);
        const std::string expression = random_expression(random);
        std::string loose = " ";
        for (const char letter : expression) {
            loose += std::ispunct(letter) ? fmt::format(" {}\t", letter) : std::string(1, char(std::tolower(letter)));
        }
        const std::string result = answer(expression, topology);
        if (result.starts_with("ERROR")) {
            ASSERT_THAT(answer(loose, topology), testing::StartsWith("ERROR")) << loose;
            continue;
        }
        ++resolved;
        ASSERT_EQ(answer(loose, topology), result) << loose;
        ASSERT_THAT(parse_number_list(result), testing::Each(testing::AnyOfArray(mask))) << expression;
    }
    EXPECT_GT(resolved, 500);
}

TEST(CpuExpression, SpreadingGivesEachCpuOnceAndListsRoundTrip) {
    std::mt19937 random(2);
    const Topology whole = synthetic("pack:3 core:5 pu:4");
    for (int round = 0; round < 200; ++round) {
        std::set<int> mask;
        for (auto count = 1 + random() % 60; count > 0; --count) mask.insert(static_cast<int>(random() % 60));
        Topology topology = whole;
        topology.restrict_to({mask.begin(), mask.end()});
        for (const char* expression : {"S:scatter", "S:balanced", "S:cbalanced", "E:N", "N"}) {
            auto cpus = resolve_cpus(expression, topology, PlainNumbers::os).cpus;
            ASSERT_EQ(parse_number_list(format_number_list(cpus)), cpus);
            std::ranges::sort(cpus);
            ASSERT_THAT(cpus, testing::ElementsAreArray(mask)) << expression;
        }
    }
}

TEST(Machine, ReadsTheLayoutFromSysfs) {
    const test::Scratch system;
    system.write("cpu/online", "0-7\n");
    system.write("node/online", "0-3\n");
    for (int cpu = 0; cpu < 8; ++cpu) {
        const std::string folder = fmt::format("cpu/cpu{}/topology/", cpu);
        const int socket = cpu % 4 / 2;
        system.write(folder + "physical_package_id", fmt::format("{}\n", socket));
        system.write(folder + "core_siblings_list", socket == 0 ? "0-1,4-5\n" : "2-3,6-7\n");
        system.write(folder + "core_id", fmt::format("{}\n", cpu % 2));
        system.write(folder + "thread_siblings_list", fmt::format("{},{}\n", cpu % 4, cpu % 4 + 4));
    }
    profile::Machine machine;
    read_layout(machine, system.path(), {2, 3, 7});
    EXPECT_EQ(machine.sockets, 2);
    EXPECT_EQ(machine.numa_domains, 4);
    using testing::FieldsAre;
    EXPECT_THAT(machine.cpus, ElementsAre(FieldsAre(2, 0, 1), FieldsAre(3, 1, 1), FieldsAre(7, 1, 1)));
}

}  // namespace
}  // namespace likwid_auto::config
