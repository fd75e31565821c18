// Sampling needs no privilege, takes nothing that the program may use, and says so where it cannot work.
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <nlohmann/json.hpp>

#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {

class SafeSampling : public testing::Test {
protected:
    void SetUp() override {
        if (!perf_event_works()) GTEST_SKIP() << "perf_event_open is not permitted here";
    }

    static int samples_in_compute(const Results& results) {
        const auto report = nlohmann::json::parse(results.json);
        for (const auto& region : report.at("regions")) {
            if (region.at("function") == "compute")
                return region.at("samples").is_null() ? 0 : region.at("samples").get<int>();
        }
        throw std::runtime_error("no region 'compute' in " + results.json);
    }

    /// Runs a scenario as an ordinary user.
    static Results as_user(const std::string& scenario, const Arguments& rules = {}) {
        const MovedTree tree;
        const Scratch directory;
        std::filesystem::copy_file(safety_subject("own_profiler"), tree.root / "own_profiler");
        chmod(directory.path().c_str(), 01777);
        const Arguments user = geteuid() == 0 ? Arguments{"user=54322"} : Arguments{};
        const Outcome outcome = run(confined(user + rules, {tree.root / "own_profiler", scenario}),
                                    patient({{"LD_PRELOAD", tree.library}}), directory.path());
        await_collectors(directory);
        EXPECT_EQ(outcome.out, "done\n") << outcome.err;
        return read_results(directory.path());
    }
};

TEST_F(SafeSampling, AProgramThatProfilesOrTracesItselfIsUnharmed) {
    for (const char* scenario : {"with_sigprof", "without_signals", "with_perf_event", "with_ptrace"}) {
        SCOPED_TRACE(scenario);
        const Compared run({safety_subject("own_profiler"), scenario});
        EXPECT_EQ(run.outcome.out, "done\n") << run.outcome.err;
        EXPECT_GT(samples_in_compute(run.results()), 100);
    }
}

TEST_F(SafeSampling, AnOrdinaryUserGetsSamples) {
    const Results results = as_user("plain");
    if (results.notes.find("perf_event_paranoid") != std::string::npos) GTEST_SKIP() << "only root has perf_event here";
    EXPECT_GT(samples_in_compute(results), 100);
}

TEST_F(SafeSampling, WithoutLockedMemoryTheProgramKeepsItsOwnRingAndANoteGivesTheRemedy) {
    const Arguments none{limit(RLIMIT_MEMLOCK, 0, 0)};
    const Results crowded = as_user("crowded", none);
    if (crowded.notes.find("perf_event_paranoid") != std::string::npos) GTEST_SKIP() << "only root has perf_event here";
    EXPECT_THAT(crowded.notes, HasSubstr("raise 'ulimit -l'"));
    EXPECT_EQ(crowded.region("compute").calls, 1U);
    EXPECT_EQ(as_user("with_perf_event", none).region("compute").calls, 1U);
}

TEST_F(SafeSampling, WhereItIsDeniedAllElseWorksAndANoteSaysWhy) {
    const Results filtered = as_user("plain", {deny(SYS_perf_event_open, EPERM)});
    EXPECT_THAT(filtered.notes, HasSubstr("there are no samples"));
    EXPECT_EQ(samples_in_compute(filtered), 0);
    const Results hidden = as_user("not_dumpable");
    EXPECT_THAT(hidden.notes, testing::AnyOf(HasSubstr("is not dumpable"), HasSubstr("there are no samples")));
    EXPECT_EQ(hidden.region("compute").calls, 1U);
}

}  // namespace
}  // namespace likwid_auto::test
