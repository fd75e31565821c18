// No seccomp filter kills the program for a system call of ours, whether it was there at the start or comes later.
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {

class Seccomp : public ::testing::Test {
protected:
    void SetUp() override {
        if (!allowed(confined({kill_for(SYS_acct)}, {"true"}))) GTEST_SKIP() << "seccomp filters are not allowed here";
    }

    static std::string kill_for(long call) { return "kill=" + std::to_string(call); }

    /// The filter is there before our library is, as under systemd.
    static Arguments filtered(const Arguments& rules, const Arguments& command) {
        const Arguments with_cores{limit(RLIMIT_CORE, 1 << 30, 1 << 30)};
        return confined(allowed(confined(with_cores, {"true"})) ? with_cores + rules : rules, command);
    }

    const Arguments program_{safety_subject("endings_gcc"), "plain"};
    const Arguments preloaded_program_ = Arguments{"env", "LD_PRELOAD=" + built("lib/liblikwid_auto.so")} + program_;
    const Environment settings_ =
        patient({{"LIKWID_FILEPATH", "out"}, {"LIKWID_THREADS", std::to_string(usable_cpus()[0])}});
};

TEST_F(Seccomp, WeDoWithoutEachCallThatAFilterKillsFor) {
    constexpr long close_range = 436;
    for (const long call : std::initializer_list<long>{
             SYS_perf_event_open, SYS_ioctl, SYS_flock, SYS_mremap, SYS_madvise, SYS_munlock, SYS_sched_setaffinity,
             SYS_sched_setscheduler, SYS_getcpu, close_range, SYS_kill, SYS_setsid, SYS_setitimer, SYS_ppoll,
             SYS_sendto, SYS_rt_sigtimedwait, SYS_faccessat, SYS_capget, SYS_uname}) {
        SCOPED_TRACE(call);
        const Scratch directory;
        const Outcome outcome = run(filtered({kill_for(call)}, preloaded_program_), settings_, directory.path());
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(outcome.out, "done\n");
        EXPECT_EQ(directory.files(), (Names{"out", "out.json"})) << outcome.err;  // And no core file.
        const Results results = read_results(directory.path());
        EXPECT_EQ(results.region("work").calls, 10U);
        if (call == SYS_perf_event_open || call == SYS_sched_setaffinity) {
            EXPECT_THAT(outcome.err, HasSubstr("seccomp filter"));
            EXPECT_THAT(results.notes, HasSubstr("seccomp filter"));
        }
    }
}

TEST_F(Seccomp, WithoutSharedMemoryTheLibraryWritesTheMarkerFile) {
    for (const long call : {SYS_memfd_create, SYS_ftruncate}) {
        const Scratch directory;
        const Outcome outcome =
            run(filtered({kill_for(call), kill_for(SYS_perf_event_open), kill_for(SYS_uname)}, preloaded_program_),
                settings_, directory.path());
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.err, HasSubstr("did not start (a seccomp filter"));
        EXPECT_THAT(read_results(directory / "out").calls("marker"),
                    ::testing::Contains(::testing::Pair(::testing::StartsWith("endings_gcc+0x"), 10U)));
    }
}

TEST_F(Seccomp, TheLauncherRunsUnderAFilterToo) {
    const Arguments rules{kill_for(SYS_perf_event_open), kill_for(SYS_sched_setaffinity)};
    const Outcome outcome = run(filtered(rules, Arguments{built("bin/likwid-auto")} + program_), settings_);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, ::testing::ContainsRegex("work [^\n]* parallel [^\n]* 10 "));
}

TEST_F(Seccomp, AfterTheProgramsOwnFilterWeMakeOnlyTheUsualCalls) {
    for (const auto& [scenario, calls] : Calls{{"confines_first", 10}, {"confines_later", 15}}) {
        for (const char* how : {"prctl", "syscall"}) {
            SCOPED_TRACE(scenario + " " + how);
            const Compared run({safety_subject("sandbox"), scenario, how}, settings_);
            EXPECT_EQ(run.outcome.out, "confining\ndone\n");
            EXPECT_EQ(run.outcome.status, 0);
            EXPECT_EQ(run.messages(), calls == 10 ? 0U : 1U) << run.outcome.err;
            EXPECT_EQ(run.directory.files(), (Names{"out", "out.json"}));
            const Results results = run.results();
            EXPECT_TRUE(results.complete);
            EXPECT_THAT(results.notes, HasSubstr("confines itself with seccomp"));
            EXPECT_EQ(results.region("work").calls, calls);
            EXPECT_EQ(results.region("tag 999").calls, 1U);
            EXPECT_EQ(results.region("in a thread").calls, 2U);
            EXPECT_EQ(results.region("in a thread").events.at("page-faults"), std::nullopt);
        }
    }
}

TEST_F(Seccomp, AFilterThatIsNotInstalledCostsNothing) {
    const Compared run({safety_subject("sandbox"), "only_asks"});
    EXPECT_EQ(run.outcome.status, 0);
    EXPECT_THAT(run.results().notes, Not(HasSubstr("confines itself")));
    EXPECT_EQ(run.results().region("work").events.at("page-faults").has_value(), perf_event_works());
}

TEST_F(Seccomp, StrictModeEndsTheMeasuringAndNotTheProgram) {
    if (!allowed({safety_subject("sandbox"), "is_strict"})) GTEST_SKIP() << "a filter here rules out strict mode";
    const Compared run({safety_subject("sandbox"), "is_strict"});
    EXPECT_EQ(run.results().calls("marker"), (Calls{{"before", 1}}));
}

TEST_F(Seccomp, ChromiumRunsInItsSandbox) {
    if (!installed("chromium")) GTEST_SKIP() << "chromium is not installed";
    const MovedTree tree;
    const Scratch home;
    const Arguments browser{"chromium",
                            "--headless",
                            "--disable-gpu",
                            "--disable-quic",
                            "--no-first-run",
                            "--disable-background-networking",
                            "--disable-component-update",
                            "--disable-sync",
                            "--user-data-dir=" + home / "browser",
                            "--dump-dom",
                            "file://" + home.write("page.html", "<script>document.write(6 * 7)</script>")};
    run({"chmod", "-R", "a+rwX", home.path()});
    const Arguments as_user = confined(geteuid() == 0 ? Arguments{"user=65534"} : Arguments{}, {"timeout", "60"});
    const Environment environment{{"HOME", home.path()}, {"TMPDIR", home.path()}};
    if (run(as_user + browser, environment, home.path()).status != 0)
        GTEST_SKIP() << "Chromium's sandbox does not start here";
    const Outcome outcome =
        run(as_user + Arguments{"env", "LD_PRELOAD=" + tree.library} + browser, environment, home.path());
    await_collectors(home);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("<body>42"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("CRASHING")));
}

}  // namespace
}  // namespace likwid_auto::test
