// A batch system or a container kills the collector together with the program.
#include <unistd.h>

#include <csignal>

#include "profile/profile_file.h"
#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {

const Environment named_out{{"LIKWID_FILEPATH", "out"}};

TEST(KilledJobs, TheLauncherKeepsEveryCallAlsoAsProcessOne) {
    if (!allowed(as_process_one({"true"}))) GTEST_SKIP() << "pid namespaces are not allowed here";
    for (const auto& [scenario, status] :
         std::map<std::string, int>{{"faults", 128 + SIGSEGV}, {"is_killed", 128 + SIGKILL}, {"exits_quickly", 6}}) {
        const Scratch directory;
        const Outcome outcome = run(as_process_one({built("bin/likwid-auto"), safety_subject("endings_gcc"), scenario}),
                                    patient(named_out), directory.path());
        EXPECT_EQ(outcome.status, status);
        EXPECT_EQ(read_results(directory.path()).region("work").calls, 10U);
    }
}

TEST(KilledJobs, TheLauncherWaitsForACollectorThatIsStillAtWork) {
    if (!installed("python3")) GTEST_SKIP() << "python3 is not installed";
    // The child stands in for a collector whose last write takes longer than the 2 s that an idle one gets.
    const std::string script = R"(
import fcntl, os, time
directory = os.open(os.environ["LIKWID_AUTO_RUN_DIRECTORY"], os.O_RDONLY)
fcntl.flock(directory, fcntl.LOCK_SH)
if os.fork() == 0:
    fcntl.lockf(directory, fcntl.LOCK_SH)
    time.sleep(2.5)
    open("written", "w")
)";
    const Scratch directory;
    run({built("bin/likwid-auto"), "python3", "-c", script}, {}, directory.path());
    EXPECT_EQ(directory.files(), Names{"written"});
}

TEST(KilledJobs, TheLauncherReapsOrphansAsProcessOne) {
    if (!allowed(as_process_one({"true"}))) GTEST_SKIP() << "pid namespaces are not allowed here";
    const std::string script =
        "orphan=$(sleep 0.1 >/dev/null & echo $!); while [ -d /proc/$orphan ]; do sleep 0.01; done";
    EXPECT_EQ(run(as_process_one({built("bin/likwid-auto"), "timeout", "30", "sh", "-c", script})).status, 0);
}

TEST(KilledJobs, CheckpointsComeLongBeforeTheInterval) {
    const Waiting waiting({safety_subject("endings_gcc"), "waits"},
                          {{"LIKWID_AUTO_CHECKPOINT", "1000000"}, {"LIKWID_FILEPATH", "out.txt"}});
    waiting.await_checkpoint(10);
    for (int more = 0; more < 3; ++more) {
        const std::string before = read_file(waiting.directory / "out.txt.json");
        wait_until([&] { return read_file(waiting.directory / "out.txt.json") != before; });
    }
}

TEST(KilledJobs, TheReportKnowsAtOnceAndWatchEnds) {
    Waiting waiting({safety_subject("endings_gcc"), "waits"}, {{"LIKWID_FILEPATH", "out.txt"}});
    waiting.await_checkpoint(10);
    EXPECT_TRUE(read_results(waiting.directory.path()).running);
    Command watcher({built("bin/likwid-auto-report"), "--watch", "--interval", "0.01", "out.txt"}, {},
                    waiting.directory.path());
    kill(waiting.collector(), SIGSTOP);
    wait_until([&] { return watcher.out().find("still running") != std::string::npos; });
    kill(waiting.collector(), SIGKILL);
    kill(waiting.command.pid(), SIGKILL);
    EXPECT_THAT(watcher.wait(20).out, HasSubstr("Incomplete: calls of pid"));
    const Results results = read_results(waiting.directory.path());
    EXPECT_FALSE(results.running);
    EXPECT_FALSE(results.complete);
}

TEST(KilledJobs, ACrashedContainerIsNotStillRunning) {
    if (!allowed(as_process_one({"true"}))) GTEST_SKIP() << "pid namespaces are not allowed here";
    Waiting waiting(as_process_one({safety_subject("endings_gcc"), "waits_and_faults"}),
                    {{"LIKWID_FILEPATH", "out.txt"}});
    waiting.await_checkpoint(10);
    EXPECT_TRUE(read_results(waiting.directory.path()).running);
    waiting.go();
    const Results results = read_results(waiting.directory.path());
    EXPECT_FALSE(results.running);
    EXPECT_EQ(results.region("work").calls, 10U);
}

/// Makes the files of a finished run look like another machine's checkpoint, `age_s` old.
void turn_into_remote_checkpoint(const Scratch& directory, double age_s, double checkpoint_s = 10) {
    profile::Profile stored = profile::read_profile(directory / "out.json");
    stored.process.complete = false;
    stored.process.running = true;
    stored.process.written_at = static_cast<double>(time(nullptr)) - age_s;
    stored.process.checkpoint_s = checkpoint_s;
    stored.process.writer = "another machine";
    stored.process.command = {R"("running":false,"checkpoint_s":1)"};
    directory.write("out.json", profile::to_json(stored));
    std::filesystem::last_write_time(directory / "out",
                                     std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
}

TEST(KilledJobs, AnotherMachinesCheckpointIsLiveAndKeptUntilTheNextIsOverdue) {
    struct Case {
        double age_s, checkpoint_s;
        bool live;
    };
    for (const auto& [age_s, checkpoint_s, live] :
         {Case{5, 10, true}, {-600, 10, true}, {60, 10, false}, {3000, 3600, true}, {1e6, 0, true}}) {
        SCOPED_TRACE(age_s);
        const Arguments program{safety_subject("endings_gcc"), "plain"};
        const Profiled first(program, patient(named_out));
        turn_into_remote_checkpoint(first.directory, age_s, checkpoint_s);
        EXPECT_EQ(first.results().running, live);
        EXPECT_THAT(first.results().notes, HasSubstr(live ? "Still running" : "there has been no checkpoint"));
        const Outcome second = run(program, preloaded(patient(named_out)), first.directory.path());
        EXPECT_THAT(second.err, HasSubstr(live ? "wrote out.2;" : "wrote out;"));
    }
}

}  // namespace
}  // namespace likwid_auto::test
