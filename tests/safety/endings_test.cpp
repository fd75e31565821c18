// However the program or its collector ends, the results survive and the program does not notice.
#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "tests/safety/harness.h"
#include "tests/support/subject.h"

namespace likwid_auto::test {
namespace {

TEST(Endings, KeepTheNativeStatusAndEveryFinishedCall) {
    struct Ending {
        const char* scenario;
        int status;
        bool complete;
        bool ends_in_region = false;
    };
    const Ending endings[] = {
        {"returns_43", 43, true},
        {"primary_exits", 3, true, true},
        {"worker_exits", 3, true, true},
        {"exits_at_once", 5, false},
        {"exits_quickly", 6, false},
        {"aborts", 128 + SIGABRT, false},
        {"faults", 128 + SIGSEGV, false},
        {"is_terminated", 128 + SIGTERM, false},
        {"handles_termination", SIGTERM, false},
        {"is_killed", 128 + SIGKILL, false},
        {"is_killed_in_region", 128 + SIGKILL, false, true},
        {"executes", 8, false},
        {"fails_to_execute", 128 + SIGKILL, false},
    };
    for (const auto& compiler : both_compilers) {
        for (const Ending& ending : endings) {
            SCOPED_TRACE(compiler + " " + ending.scenario);
            const Compared run({safety_subject("endings_" + compiler), ending.scenario});
            EXPECT_EQ(run.outcome.status, ending.status);
            EXPECT_EQ(run.directory.files().size(), 2U);
            const Results results = run.results();
            EXPECT_EQ(results.complete, ending.complete);
            EXPECT_EQ(results.region("work").calls, 10U);
            EXPECT_THAT(results.notes, ::testing::ContainsRegex("still open.*unfinished"));
            EXPECT_EQ(::testing::Value(results.notes, HasSubstr("end_in_region")), ending.ends_in_region)
                << results.notes;
        }
    }
}

TEST(Endings, TheMainThreadMayLeaveFirst) {
    const Compared run({safety_subject("endings_gcc"), "main_thread_leaves"});
    EXPECT_TRUE(run.results().complete);
    EXPECT_EQ(run.results().region("work").calls, 10U);
}

/// How many rounds the subject has begun and ended, in a file that it shares with us.
class Truth {
public:
    Truth() {
        const int fd = open(path_.c_str(), O_RDWR);
        rounds_ = static_cast<std::atomic<std::uint64_t>*>(mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fd, 0));
        close(fd);
    }
    ~Truth() { munmap(rounds_, bytes); }
    Truth(const Truth&) = delete;
    Truth& operator=(const Truth&) = delete;

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::uint64_t begun() const { return rounds_[0]; }
    [[nodiscard]] std::uint64_t ended() const { return rounds_[1]; }

private:
    static constexpr std::size_t bytes = 16;
    Scratch directory_;
    std::string path_ = directory_.write("truth", std::string(bytes, '\0'));
    std::atomic<std::uint64_t>* rounds_ = nullptr;
};

void expect_within_truth(const Results& results, const Truth& truth, bool is_checkpoint) {
    EXPECT_FALSE(results.complete);
    const std::uint64_t least = is_checkpoint ? 0 : truth.ended();
    EXPECT_THAT(results.calls("parallel")["work"],
                ::testing::AllOf(::testing::Ge(least), ::testing::Le(truth.begun())));
    EXPECT_THAT(results.calls("marker")["touch"],
                ::testing::AllOf(::testing::Ge(4 * least), ::testing::Le(4 * truth.begun())));
    for (const RegionResult& region : results.regions) {
        for (const ThreadResult& thread : region.threads) {
            if (region.kind == "parallel") {
                EXPECT_LE(thread.calls, truth.begun());
            }
            // Each call takes one fault, so a row that was read half-written would have fewer faults than calls.
            // The kernel may add a few faults of its own.
            if (region.name == "touch" && perf_event_works()) {
                const double extra = thread.events.at("page-faults").value() - static_cast<double>(thread.calls);
                EXPECT_TRUE(extra >= 0 && extra <= 3) << extra;
            }
        }
    }
}

TEST(Endings, TwoHundredKillsAtRandomMomentsGiveTwoHundredTrueProfiles) {
    std::mt19937 random(4);
    for (unsigned round = 0; round < 200 && !HasFailure(); ++round) {
        SCOPED_TRACE(round);
        const Scratch directory;
        const Truth truth;
        const Environment settings{{"LIKWID_FILEPATH", "out"}, {"LIKWID_AUTO_CHECKPOINT", "0.01"}};
        Command command({safety_subject("endings_" + both_compilers[round % 2]), "counts_for_ever", truth.path()},
                        preloaded(patient(settings)), directory.path());
        const bool collector_too = round % 5 == 0;
        wait_until([&] { return truth.ended() > 0 && (!collector_too || std::filesystem::exists(directory / "out")); });
        std::this_thread::sleep_for(std::chrono::microseconds(random() % (collector_too ? 40'000 : 10'000)));
        if (collector_too) kill(collectors_in(directory).at(0), SIGKILL);
        kill(command.pid(), SIGKILL);
        ASSERT_EQ(command.wait().status, 128 + SIGKILL);
        await_collectors(directory);
        expect_within_truth(read_results(directory.path()), truth, collector_too);
    }
}

const Environment frequent_checkpoints{{"LIKWID_AUTO_CHECKPOINT", "0.01"}, {"LIKWID_FILEPATH", "out.txt"}};

TEST(Collector, WhenAllAreKilledTheLastCheckpointStands) {
    Waiting waiting({safety_subject("endings_gcc"), "waits"}, frequent_checkpoints);
    waiting.await_checkpoint(10);
    kill(waiting.collector(), SIGKILL);
    kill(waiting.command.pid(), SIGKILL);
    waiting.command.wait();
    const Results results = read_results(waiting.directory.path());
    EXPECT_FALSE(results.complete);
    EXPECT_EQ(results.region("work").calls, 10U);
}

TEST(Collector, DeadOrStoppedItNeitherHangsTheProgramNorStaysBehind) {
    for (const int number : {SIGKILL, SIGSTOP}) {
        SCOPED_TRACE(number);
        Waiting waiting({safety_subject("endings_gcc"), "waits"}, frequent_checkpoints);
        waiting.await_checkpoint(10);
        kill(waiting.collector(), number);
        const Outcome outcome = waiting.go();
        EXPECT_EQ(outcome.status, 7);
        EXPECT_THAT(outcome.err, HasSubstr("the collector died or is stuck"));
        await_collectors(waiting.directory);
        EXPECT_THAT(read_results(waiting.directory.path()).notes, HasSubstr("out.txt.rescue"));
        EXPECT_THAT(read_results(waiting.directory / "out.txt.rescue").calls("marker"),
                    ::testing::Contains(::testing::Pair(::testing::StartsWith("endings_gcc+0x"), 15U)));
    }
}

TEST(Collector, ABatchSystemsWarningGetsACheckpointAndNoMore) {
    Waiting waiting({safety_subject("endings_gcc"), "waits"}, {{"LIKWID_AUTO_CHECKPOINT", "0"}});
    kill(waiting.collector(), SIGTERM);
    waiting.await_checkpoint(10);
    EXPECT_EQ(waiting.go().status, 7);
    const Results results = read_results(waiting.directory.path());
    EXPECT_TRUE(results.complete);
    EXPECT_EQ(results.region("work").calls, 15U);
}

TEST(Collector, ASuspendedJobIsNotTakenForAStuckCollector) {
    Waiting waiting({safety_subject("endings_gcc"), "waits"});
    const pid_t collector = waiting.collector();
    kill(collector, SIGSTOP);
    waiting.directory.write("go", "");
    // Once the program has left main(), it sleeps only while it waits for the collector to write its files.
    const pid_t program = waiting.command.pid();
    wait_until([&] { return waiting.command.out().ends_with("leaving\n") && task_state(program) == 'S'; });
    kill(program, SIGSTOP);
    wait_until([&] { return task_state(program) == 'T'; });
    std::this_thread::sleep_for(std::chrono::milliseconds(3200));  // A collector may be silent for 3 s.
    kill(program, SIGCONT);
    // The program must judge the collector while that is still stopped. It then either sleeps again or ends.
    wait_until([&] { return task_state(program) == 'S' || task_state(program) == 'Z'; });
    kill(collector, SIGCONT);
    EXPECT_THAT(waiting.command.wait().err, Not(HasSubstr("stuck")));
    EXPECT_TRUE(read_results(waiting.directory.path()).complete);
}

TEST(Collector, HoldsNoneOfTheProgramsDescriptors) {
    const Waiting waiting({"sh", "-c", "exec \"$0\" waits 3>inherited 9>inherited", safety_subject("endings_gcc")});
    for (const auto& entry :
         std::filesystem::directory_iterator("/proc/" + std::to_string(waiting.collector()) + "/fd")) {
        std::error_code closed;
        EXPECT_THAT(std::filesystem::read_symlink(entry, closed).filename(),
                    Not(::testing::AnyOf("inherited", "out", "err")));
    }
}

}  // namespace
}  // namespace likwid_auto::test
