// The launcher's counter commands, run as a user runs them.
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace likwid_auto::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string output_of(Arguments arguments, const Environment& environment = {}) {
    arguments.insert(arguments.begin(), built("bin/likwid-auto"));
    const Outcome outcome = run(arguments, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
}

bool allowed_here(const std::string& topic) {
    return testing::Value(output_of({"--check"}), ContainsRegex(topic + " +yes"));
}

TEST(CounterCommands, ExplainWorksForAnyArchitecture) {
    EXPECT_THAT(output_of({"--explain", "-g", "MEM_DP", "--arch", "SPR"}),
                AllOf(ContainsRegex("512B_PACKED_DOUBLE +type 4 \\(raw\\) +config 0x40c7"),
                      ContainsRegex("CAS_COUNT_RD .*config 0xcf05 +socket-wide"), HasSubstr("DP [MFLOP/s]")));
    EXPECT_THAT(output_of({"--explain", "-g", "FLOPS_DP", "--arch", "zen4"}), HasSubstr("config 0x1f03"));
    EXPECT_THAT(output_of({"--explain", "-g", "FLOPS_DP", "--arch", "neoverse-v2"}), HasSubstr("config 0x80c0"));
    EXPECT_THAT(output_of({"--explain", "-g", "FLOPS_DP", "--arch", "arm8_n1"}), HasSubstr("n/a: the group has no"));
    EXPECT_THAT(output_of({"--explain", "-g", "L2", "--arch", "ICX"}),
                ContainsRegex("L1D_WB .*not in the vendor's tables"));
}

TEST(CounterCommands, ListGroupsEventsAndHelp) {
    EXPECT_THAT(output_of({"-a"}), AllOf(HasSubstr("\n  OS "), HasSubstr("\n  BRANCH ")));
    EXPECT_THAT(output_of({"-e"}), AllOf(HasSubstr("task-clock"), HasSubstr("PWR_PKG_ENERGY")));
    EXPECT_THAT(output_of({"-E", "FAULT"}), AllOf(HasSubstr("page-faults"), Not(HasSubstr("task-clock"))));
    EXPECT_THAT(output_of({"-H", "-g", "branch"}),
                AllOf(HasSubstr("per branch"), ContainsRegex("Branch rate += [A-Z0-9]+/[A-Z0-9]+")));
}

TEST(CounterCommands, LikwidsInstalledGroupFilesLoad) {
    const std::filesystem::path folders = "/usr/share/likwid/perfgroups";
    if (!exists(folders / "zen3")) GTEST_SKIP() << "Debian's likwid package is not installed";
    std::size_t files = 0;
    std::size_t whole = 0;
    for (const char* architecture : {"zen", "zen2", "zen3", "haswell", "haswellEP", "broadwell", "broadwellEP",
                                     "skylake", "skylakeX", "CLX", "ICL", "ICX", "arm8_n1", "arm64fx"}) {
        for (const auto& file : std::filesystem::directory_iterator(folders / architecture)) {
            ++files;
            if (output_of({"--explain", "--arch", architecture, "-g", file.path()}).find("n/a: ") == std::string::npos)
                ++whole;
        }
    }
    std::cout << whole << " of " << files << " group files are whole\n";
    EXPECT_GE(whole, files * 85 / 100);
}

TEST(CounterCommands, BadInputIsStatusTwo) {
    const Outcome group = run({built("bin/likwid-auto"), "--explain", "-g", "BRANCHH"});
    EXPECT_EQ(group.status, 2);
    EXPECT_THAT(group.err, HasSubstr("did you mean BRANCH?"));
    const Outcome architecture = run({built("bin/likwid-auto"), "--explain", "-g", "CPI", "--arch", "zen99"});
    EXPECT_EQ(architecture.status, 2);
    EXPECT_THAT(architecture.err, HasSubstr("use one of zen, zen2"));
}

TEST(CounterCommands, MeasureFindsTheKnownPageFaults) {
    if (!allowed_here("Software events")) GTEST_SKIP() << "perf_event_open is denied here";
    EXPECT_THAT(output_of({"--check", "--measure", "-g", "OS"}), ContainsRegex("page-faults +10000 +100[0-9]{2} +ok"));
}

TEST(CounterCommands, MeasureTellsAWrongGroup) {
    if (!allowed_here("Software events")) GTEST_SKIP() << "perf_event_open is denied here";
    const Scratch folder;
    const auto group = folder.write("WRONG.yaml", "events: {F: minor-faults}\nmetrics:\n  DP [MFLOP/s]: F\n");
    const Outcome outcome = run({built("bin/likwid-auto"), "--check", "--measure", "-g", group});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("0 as expected, 1 wrong"));
}

// The groups that count traffic are left out: other load on the machine would change their counts.
TEST(CounterCommands, MeasureAgreesWithTheHardware) {
    if (!allowed_here("Hardware counters")) GTEST_SKIP() << "this machine has no PMU, or denies it";
    EXPECT_THAT(output_of({"--check", "--measure", "-g", "BRANCH", "-g", "FLOPS_DP", "-g", "FLOPS_SP"}),
                ContainsRegex("instructions .* ok"));
}

}  // namespace
}  // namespace likwid_auto::test
