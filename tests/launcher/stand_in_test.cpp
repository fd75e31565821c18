// likwid-perfctr and likwid-pin, as an old job script runs them, and the flags that likwid-auto shares with them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "config/machine/topology.h"
#include "support/text.h"
#include "tests/launcher/launcher.h"
#include "tests/support/profiled.h"

namespace likwid_auto::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class OldScript : public testing::Test {
protected:
    void SetUp() override {
        if (!perf_event_works()) GTEST_SKIP() << "perf_event_open is denied here";
    }

    /// In the script, $marked touches 2,000 pages in the marker "plain" and 1,000 in "tuned", and $team says where its
    /// threads are.
    Outcome script(const std::string& text) const {
        return run({"sh", "-ec", fmt::format("PATH={}:{}:$PATH; {}", built("lib/likwid-auto/bin"), built("bin"), text)},
                   {{"marked", built("tests/programs/two_markers")}, {"team", built("tests/launched_shared")}},
                   directory.path());
    }

    std::string out(const std::string& text) const {
        const Outcome outcome = script(text);
        EXPECT_EQ(outcome.status, 0) << text << '\n' << outcome.err;
        return outcome.out;
    }

    Scratch directory;
    const std::vector<int> cpus = config::current_affinity();
};

TEST_F(OldScript, WithMarkersItGetsThemAlone) {
    EXPECT_THAT(out("likwid-perfctr -C N:0 -g OS -m $marked | grep -E '^Region|page-faults' | tr -d ' ' | xargs"),
                testing::MatchesRegex("Regionplain,Group1:OS .page-faults.SW1.200[0-9]. "
                                      "Regiontuned,Group1:OS .page-faults.SW1.100[0-9].\n"));
    EXPECT_THAT(directory.files(), testing::IsEmpty());
    EXPECT_THAT(script("likwid-perfctr -C N:0 -g OS -m $team").err, HasSubstr("ran no marker"));
}

TEST_F(OldScript, WithoutMarkersItGetsTheWholeRun) {
    const std::string text = out("likwid-perfctr -C N:0 -g page-faults:PMC0 $marked");
    EXPECT_THAT(text, testing::AllOf(HasSubstr("\nGroup 1: Custom\n"), Not(HasSubstr("Region")),
                                     ContainsRegex("page-faults +\\| +PMC0 +\\| +3[0-9]{3} \\|"),
                                     ContainsRegex("TSC +\\| [1-9][.][0-9]{6}e-0[0-9] \\|")));
    EXPECT_EQ(count_occurrences(text, "CPU clock:"), 1U);
    EXPECT_THAT(directory.files(), testing::IsEmpty());
    EXPECT_EQ(script("likwid-perfctr -C N:0 -g OS $team 43").status, 43);
}

TEST_F(OldScript, ItsCsvIsPaddedToTheWidestTableThatIsThere) {
    EXPECT_EQ(
        out("likwid-perfctr -C N:0 -g OS -m -o r.csv $marked >/dev/null; awk -F, '/^CPU clock/ { print NF }' r.csv"),
        "3\n3\n");
    EXPECT_EQ(out("likwid-auto -C N:0 -g OS -m -O $marked | awk -F, '/^CPU clock/ { print NF; exit }'"), "5\n");
}

TEST_F(OldScript, TheTimelineAddsUpToTheRun) {
    for (const char* command : {"likwid-perfctr", "likwid-auto -q"}) {
        const Outcome outcome =
            script(fmt::format("{} -C N:0 -g page-faults -t 20ms sh -c 'sleep 0.1; $marked'", command));
        EXPECT_THAT(outcome.err,
                    testing::StartsWith(fmt::format("# HWThreads: {}\n# GID|EventCount|CpuCount|", cpus[0])));
        double faults = 0;
        double last_s = 0;
        for (const auto line : split(trim(outcome.err), '\n')) {
            if (!line.starts_with("1 ")) continue;
            const auto fields = words(line);
            EXPECT_GT(std::stod(std::string(fields.at(3))), std::exchange(last_s, std::stod(std::string(fields[3]))));
            faults += std::stod(std::string(fields.at(4)));
        }
        EXPECT_GT(last_s, 0.1);
        EXPECT_THAT(faults, testing::AllOf(testing::Gt(3000), testing::Lt(9000))) << outcome.err;
    }
}

TEST_F(OldScript, PinningMeasuresNothingAndSaysNothing) {
    if (cpus.size() < 2) GTEST_SKIP() << "needs two CPUs";
    const std::string list = out("likwid-pin -c N:1,0 -p -d ' '");
    const Outcome outcome = script("likwid-pin -q -c N:1,0 $team");
    EXPECT_EQ(outcome.out + outcome.err, "team on " + list);
    EXPECT_THAT(directory.files(), testing::IsEmpty());
    EXPECT_THAT(out("likwid-pin -p"), testing::StartsWith("Domain N:\n\t"));
}

TEST_F(OldScript, AnExplicitListWinsOverOpenMpsVariables) {
    if (cpus.size() < 2) GTEST_SKIP() << "needs two CPUs";
    const std::string list = out("likwid-pin -c N:1,0 -p -d ' '");
    for (const char* command : {"likwid-auto", "likwid-perfctr -g OS", "likwid-pin"}) {
        const Outcome outcome =
            script(fmt::format("OMP_PLACES=threads OMP_PROC_BIND=close {} -C N:1,0 $team", command));
        EXPECT_THAT(outcome.out, HasSubstr("team on " + list)) << command;
        EXPECT_THAT(outcome.err, HasSubstr("wins over OMP_PLACES")) << command;
    }
}

TEST_F(OldScript, StrictStopsBeforeTheCommand) {
    const Outcome outcome = script("LIKWID_AUTO_STRICT=1 likwid-auto -g page-faults,page-fualts echo ran");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("'page-faults'"));
}

}  // namespace
}  // namespace likwid_auto::test
