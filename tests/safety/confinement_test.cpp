// Without counters, privileges, room or a collector, the program still runs and one message says what is missing.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {
namespace fs = std::filesystem;

/// Counts the calls in a marker file that the library wrote without a collector, and so without function names.
std::uint64_t unnamed_calls(const Scratch& directory) {
    std::uint64_t sum = 0;
    for (const auto& [name, calls] : read_results(directory.path()).calls("marker")) {
        if (name.starts_with("endings_gcc+0x")) sum += calls;
    }
    return sum;
}

TEST(Confinement, WithoutPerfEventTimesAndCallsRemain) {
    for (const int error : {EACCES, EPERM, ENOENT, ENOSYS}) {
        SCOPED_TRACE(std::strerror(error));
        const Arguments rules{deny(SYS_perf_event_open, error)};
        if (!allowed(confined(rules, {"true"}))) GTEST_SKIP() << "seccomp filters are not allowed here";
        const Compared run(confined(rules, plain_program()));
        EXPECT_EQ(run.messages(), 2U) << run.outcome.err;  // The second message gives the profile's name.
        EXPECT_THAT(run.outcome.err,
                    HasSubstr(error == EACCES || error == EPERM ? "perf_event_open" : "does not provide"));
        const RegionResult region = run.results().region("work");
        EXPECT_EQ(region.calls, 10U);
        EXPECT_GT(region.wall_s, 0);
        EXPECT_GT(region.imbalance_s.value(), 0);
        EXPECT_EQ(region.threads.at(0).cpu_s, std::nullopt);
        EXPECT_EQ(region.events.at("page-faults"), std::nullopt);
    }
}

TEST(Confinement, AnOrdinaryUserIsMeasuredFromAMovedTree) {
    const Scratch directory;
    const Outcome outcome = MovedTree().run_as_user({}, directory);
    EXPECT_EQ(outcome.out, "done\n") << outcome.err;
    const Results results = read_results(directory.path());
    EXPECT_TRUE(results.complete);
    EXPECT_EQ(results.region("work").calls, 10U);
    if (perf_event_works() && std::stoi(read_file("/proc/sys/kernel/perf_event_paranoid")) <= 2) {
        EXPECT_GT(results.region("work").events.at("task-clock").value(), 0);
    }
}

TEST(Confinement, AMissingDirectoryIsReportedAtOnceAndTheDefaultNameUsed) {
    const Compared run({safety_subject("endings_gcc"), "is_killed"}, {{"LIKWID_FILEPATH", "missing/out.txt"}});
    EXPECT_THAT(run.outcome.err, HasSubstr("missing/out.txt: No such file or directory; set LIKWID_FILEPATH"));
    EXPECT_EQ(run.results().region("work").calls, 10U);
}

TEST(Confinement, ADeletedWorkingDirectoryGetsAMessageAndNoFileElsewhere) {
    const Compared run({"sh", "-c", R"(mkdir gone; cd gone; rmdir ../gone; exec "$0" plain)", plain_program()[0]});
    EXPECT_THAT(run.outcome.err, HasSubstr("no profile is kept"));
    EXPECT_EQ(run.messages(), 1U) << run.outcome.err;
}

TEST(Confinement, AReadOnlyDirectoryGetsOneMessage) {
    const Scratch directory;
    const Outcome outcome = MovedTree().run_as_user({}, directory, {}, 0555);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(count_occurrences(outcome.err, "\n"), 1U) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("Permission denied"));
}

TEST(Confinement, AFullDiskLeavesTheOlderProfileWhole) {
    const Arguments unshare{"unshare", "--map-root-user", "--mount", "sh", "-ec"};
    const std::string mount = "mkdir disk; mount -t tmpfs -o size=256k none disk\n";
    if (!allowed(unshare + Arguments{mount})) GTEST_SKIP() << "mount namespaces are not allowed here";
    // The second run finds the disk full. The third has room for one of its two files.
    const std::string script = mount + R"(cd disk
        "$@"; cksum out* >../before
        cat /dev/zero >filler 2>/dev/null || "$@"
        rm filler; echo >spare; cat /dev/zero >filler 2>/dev/null || rm spare
        "$@"
        cksum out* >../after; ls -A >../files)";
    const Scratch directory;
    const Arguments measured = Arguments{"env", "LD_PRELOAD=" + built("lib/liblikwid_auto.so")} + plain_program();
    const Outcome outcome =
        run(unshare + Arguments{script, "sh"} + measured, patient({{"LIKWID_FILEPATH", "out"}}), directory.path());
    EXPECT_EQ(outcome.out, "done\ndone\ndone\n");
    EXPECT_EQ(count_occurrences(outcome.err, "No space left on device"), 2U) << outcome.err;
    EXPECT_EQ(read_file(directory / "before"), read_file(directory / "after"));
    EXPECT_EQ(read_file(directory / "files"), "filler\nout\nout.json\n");
}

TEST(Confinement, ALowFileSizeLimitRaisesNoSignal) {
    const Compared small(confined({limit(RLIMIT_FSIZE, 4096, 4096)}, plain_program()));
    EXPECT_THAT(small.outcome.err, HasSubstr("ulimit -f"));
    EXPECT_EQ(unnamed_calls(small.directory), 10U);
    EXPECT_EQ(small.results().wall_s, std::nullopt) << "a marker file without a profile has no wall time";

    const Compared none(Arguments{"sh", "-c", R"("$@" 2>&1 | cat >&2)", "sh"} +
                        confined({limit(RLIMIT_FSIZE, 0, 0)}, plain_program()));
    EXPECT_THAT(none.outcome.err, HasSubstr("File too large"));
    EXPECT_EQ(none.directory.files(), Names{});
}

TEST(Confinement, UnderALowMemoryLimitTheProgramRuns) {
    for (const std::uint64_t mebibytes : {6U, 8U, 9U, 10U, 12U, 16U, 24U, 32U, 64U, 128U}) {
        SCOPED_TRACE(mebibytes);
        // An older glibc has several libraries, and on RHEL 8 each takes over 2 MiB of addresses.
        if (!__GLIBC_PREREQ(2, 34) && mebibytes < 16) continue;
        const Compared run(confined({limit(RLIMIT_AS, mebibytes << 20, mebibytes << 20)}, plain_program()),
                           {{"OMP_STACKSIZE", "256K"}});
        EXPECT_EQ(run.outcome.status, 0);
        // The library may refuse to measure under a tight limit, but 128 MiB must be enough.
        if (mebibytes == 128 || run.outcome.err.find("ulimit -v") == std::string::npos) {
            EXPECT_EQ(run.results().calls("parallel")["work"], 10U) << run.outcome.err;
        }
    }
}

TEST(Confinement, WeTakeNoneOfTheFewProcessesThatTheProgramMayHave) {
    if (geteuid() != 0) GTEST_SKIP() << "this needs a user who has no other processes";
    const Scratch directory;
    const Outcome outcome = MovedTree().run_as_user({limit(RLIMIT_NPROC, 3, 3)}, directory, {}, 01777, 54322);
    EXPECT_EQ(outcome.out, "done\n") << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("ulimit -u"));
    EXPECT_EQ(unnamed_calls(directory), 10U);
}

TEST(Confinement, WithoutACollectorProcessesStillKeepEachOthersFiles) {
    const MovedTree tree;
    fs::remove(tree.collector);
    const Scratch directory;
    const Outcome outcome =
        run({"sh", "-c", R"(for i in 1 2 3 4 5 6 7 8; do "$0" plain & done; wait)", plain_program()[0]},
            patient({{"LD_PRELOAD", tree.library}, {"LIKWID_FILEPATH", "out"}}), directory.path());
    EXPECT_THAT(outcome.err, HasSubstr("did not start (No such file or directory)"));
    EXPECT_EQ(directory.files().size(), 8U);
    EXPECT_EQ(unnamed_calls(directory), 80U);
}

TEST(Confinement, WithoutProcTheProfileIsStillWritten) {
    const Arguments without_proc{
        "unshare", "--map-root-user", "--mount", "sh", "-c", R"(mount -t tmpfs none /proc && exec "$@")", "sh"};
    if (!allowed(without_proc + Arguments{"true"})) GTEST_SKIP() << "mount namespaces are not allowed here";
    const Compared run(without_proc + plain_program());
    EXPECT_TRUE(run.results().complete) << run.outcome.err;
    EXPECT_THAT(run.results().calls("parallel"), ::testing::ElementsAre(::testing::Pair(::testing::_, 10U)));
}

}  // namespace
}  // namespace likwid_auto::test
