// Reports on real programs, run under the preload. Whether a run gets a finding depends on the machine's load, so these
// tests check the numbers that findings rest on. The rules themselves are in findings_test.cpp.
#include <gmock/gmock.h>

#include <thread>

#include "tests/report/made_run.h"
#include "tests/support/durations.h"
#include "tests/support/profiled.h"

namespace likwid_auto::test {
namespace {

Json region_named(const Json& report, const std::string& name) {
    for (const Json& region : report.at("regions")) {
        if (region.at("name") == name) return region;
    }
    throw std::runtime_error("no region '" + name + "' in " + report.dump());
}

class RealRun : public testing::Test {
protected:
    Json report(Arguments arguments) {
        arguments.insert(arguments.begin(), {built("bin/likwid-auto-report"), "--json"});
        return Json::parse(run(arguments, {}, directory_.path()).out);
    }

    Json profile(const Arguments& command, const std::string& output, Environment settings = {}) {
        settings.insert({{"LIKWID_FILEPATH", output}, {"OMP_WAIT_POLICY", "passive"}});
        EXPECT_EQ(run(command, preloaded(settings), directory_.path()).status, 0);
        return report({output});
    }

    Scratch directory_;
};

TEST_F(RealRun, ADiffFollowsARegionWhosePragmaWasEdited) {
    profile({built("tests/programs/faults"), "imbalance"}, "old.txt");
    profile({built("tests/programs/faults_mended"), "imbalance"}, "new.txt");
    const Json sweep = region_named(report({"--diff", "old.txt", "new.txt"}), "sweep (faults.c:10)");
    EXPECT_EQ(sweep.at("old_name"), "sweep (faults.c:8)");
    // In each of two calls, one thread sleeps 200 ms. After the edit, two threads share 220 ms.
    EXPECT_THAT(sweep.at("old_wall_s").get<double>(), lasts_at_least(0.4));
    EXPECT_THAT(sweep.at("new_wall_s").get<double>(), lasts_at_least(0.22));
}

TEST_F(RealRun, TimeOutsideRegionsIsSerial) {
    const Json accounting = profile({built("tests/programs/faults"), "serial"}, "serial.txt").at("accounting");
    EXPECT_THAT(accounting.at("serial_s").get<double>(), lasts_at_least(0.2));
    EXPECT_THAT(accounting.at("work_s").get<double>(), lasts_at_least(0.01));
    EXPECT_EQ(accounting.at("lock_s"), 0);
    EXPECT_EQ(accounting.at("pthread_s"), 0);
    EXPECT_EQ(accounting.at("team"), 2);
    EXPECT_EQ(accounting.at("unmeasured"), false);
    EXPECT_GT(accounting.at("speedup_limit").get<double>(), 1);
}

TEST_F(RealRun, WaitingForASleepingThreadGetsNoAdvice) {
    const Json report = profile({built("tests/programs/faults"), "pthreads"}, "pthreads.txt");
    const Json join = region_named(report, "faults").at("constructs").at(0);
    EXPECT_EQ(join.at("detail"), "join");
    EXPECT_EQ(report.at("findings"), Json::array());
}

TEST_F(RealRun, LeftOutTimeIsNotCalledSerial) {
    const std::string program = built("tests/programs/faults");
    const Json filtered = profile({program, "serial"}, "filtered.txt", {{"LIKWID_AUTO_EXCLUDE", "even*"}});
    const Json paused = profile({program, "paused"}, "paused.txt");
    for (const Json& report : {filtered, paused}) {
        EXPECT_EQ(report.at("accounting").at("unmeasured"), true);
        EXPECT_EQ(report.at("accounting").at("speedup_limit"), nullptr);
        for (const Json& finding : report.at("findings")) EXPECT_NE(finding.at("kind"), "serial");
    }
}

// Thread 0 has three quarters of the plate. Other programs lengthen a thread's work, but add nothing to its CPU time.
TEST_F(RealRun, TheJacobiExampleIsUnbalanced) {
    const Json report = profile({built("examples/jacobi"), "400"}, "jacobi.txt", {{"OMP_NUM_THREADS", "2"}});
    const Json sweep = region_named(report, "sweep (jacobi.c:16)");
    const Json& threads = sweep.at("threads");
    ASSERT_EQ(each(threads, "calls"), Json::array({400, 400}));
    if (!perf_event_works()) GTEST_SKIP() << "CPU time needs perf_event_open, which is denied here";
    EXPECT_GT(threads[0].at("cpu_s").get<double>(), 1.25 * threads[1].at("cpu_s").get<double>());
}

TEST_F(RealRun, WatchFollowsAJob) {
    Command watcher({built("bin/likwid-auto-report"), "--watch", "--interval", "0.02", "."}, {}, directory_.path());
    const Environment settings = preloaded({{"LIKWID_AUTO_CHECKPOINT", "0.1"}});
    Command job({built("tests/programs/faults"), "until_stopped"}, settings, directory_.path());
    for (int tries = 0; tries < 6000 && watcher.out().find("even (faults.c") == std::string::npos; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    EXPECT_THAT(watcher.out(), testing::HasSubstr("still running"));
    directory_.write("stop", "");
    EXPECT_EQ(job.wait().status, 0);
    const std::string shown = watcher.wait().out;
    EXPECT_THAT(shown.substr(shown.rfind("\nfaults: ")), testing::Not(testing::ContainsRegex("running|ncomplete")));
}

}  // namespace
}  // namespace likwid_auto::test
