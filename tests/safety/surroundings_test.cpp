// What the program finds around it: a stderr that nobody reads, other preloaded libraries, and stale files.
#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {

TEST(Stderr, AMessageThatWouldBlockOrFillItIsDropped) {
    for (const char* kind : {"pipe", "socket", "terminal", "filling"}) {
        SCOPED_TRACE(kind);
        const Compared run(Arguments{safety_subject("clogged"), kind} + plain_program(), {{"LIKWID_THREADS", "bad"}});
        if (run.outcome.status == 77) GTEST_SKIP() << "there are no terminals here";
        EXPECT_EQ(run.outcome.out, "done\n0 bytes added\n");
        EXPECT_THAT(run.results().notes, HasSubstr("LIKWID_THREADS"));
    }
}

TEST(Stderr, APipeWithRoomGetsItsMessages) {
    const Profiled run(Arguments{"sh", "-c", R"("$@" 2>&1 | cat)", "sh"} + plain_program(), patient());
    EXPECT_THAT(run.outcome.out, HasSubstr("likwid-auto: wrote "));
}

TEST(OtherPreloads, OurClockIsNotTheProgramsToReplace) {
    if (!installed("faketime")) GTEST_SKIP() << "faketime is not installed";
    for (const char* time : {"+1d", "-10y", "2001-01-01 00:00:00", "+0 x1000"}) {
        SCOPED_TRACE(time);
        const Profiled run(Arguments{"faketime", "-f", time} + plain_program(), patient());
        const Results results = run.results();
        EXPECT_EQ(results.region("work").calls, 10U);
        EXPECT_GT(results.region("work").wall_s, 0);
        EXPECT_LT(results.region("work").wall_s, results.wall_s.value());
        EXPECT_LT(results.wall_s.value(), 120);
    }
}

TEST(OtherPreloads, AHookGoesOnToTheDefaultVersion) {
    if (!installed("python3")) GTEST_SKIP() << "python3 is not installed";
    const std::string libraries = built("lib/liblikwid_auto.so") + ":" + safety_subject("versioned_spawn.so");
    const Outcome outcome = run(
        {"env", "LD_PRELOAD=" + libraries, "python3", "-c", "import ctypes; print(ctypes.CDLL(None).posix_spawn())"});
    EXPECT_EQ(outcome.out, "1002\n") << outcome.err;
}

TEST(OmpToolLibraries, AloneItGetsAMessageAndBesideThePreloadItChangesNothing) {
    const Arguments program{safety_subject("endings_clang"), "plain"};
    const Environment as_tool = patient({{"OMP_TOOL_LIBRARIES", built("lib/liblikwid_auto.so")}});
    const Outcome alone = run(program, as_tool);
    EXPECT_EQ(alone.out, "done\n");
    EXPECT_THAT(alone.err, HasSubstr("name the library in LD_PRELOAD"));
    const Profiled both(program, as_tool);
    EXPECT_THAT(both.outcome.err, Not(HasSubstr("OMP")));
    EXPECT_EQ(both.results().region("work").calls, 10U);
}

TEST(Strict, OnlyATrueValueStartsACollectorForEveryProcess) {
    for (const std::string value : {"false", "No", " off\r", "0", "", "true", " On ", "1", "YES"}) {
        const Profiled run({"true"}, {{"LIKWID_AUTO_STRICT", value}, {"LIKWID_THREADS", "bad"}});
        const bool on = value == "true" || value == " On " || value == "1" || value == "YES";
        EXPECT_EQ(run.outcome.status, on ? 2 : 0) << value;
        EXPECT_EQ(run.outcome.err.empty(), !on) << value;
    }
}

/// Builds `app` without a build id, with its region on that line of `name`.
std::string build_command(const std::string& name, int line) {
    return "printf '#line " + std::to_string(line - 1) + " \"" + name +
           R"("\nint main(int n, char** v) { if (n > 1) system(v[1]);\n#pragma omp parallel\n++n; }' | )"
           "gcc -w -include stdlib.h -g -fopenmp -Wl,--build-id=none -x c - -o app";
}

TEST(StaleFiles, ADebugFileOfAnotherBuildGivesNoLine) {
    const Scratch directory;
    const std::string split = "objcopy --only-keep-debug app app.debug; objcopy -g --add-gnu-debuglink=app.debug app";
    const auto line_after = [&](const std::string& script) {
        EXPECT_EQ(run({"sh", "-ec", script}, {}, directory.path()).status, 0);
        return Profiled({directory / "app"}, patient()).results().region("main").line;
    };
    EXPECT_EQ(line_after(build_command("old.c", 13) + ";" + split + "; cp app.debug stale"), 13);
    EXPECT_EQ(line_after(build_command("new.c", 3) + ";" + split + "; cp stale app.debug"), std::nullopt);
}

TEST(StaleFiles, AProgramThatIsRebuiltWhileItRunsKeepsItsLines) {
    const Scratch directory;
    const std::string both = build_command("new.c", 3) + "; mv app rebuilt;" + build_command("old.c", 13);
    ASSERT_EQ(run({"sh", "-ec", both}, {}, directory.path()).status, 0);
    run({"./app", "mv rebuilt app"}, preloaded(patient()), directory.path());
    EXPECT_THAT(read_results(directory.path()).json, ::testing::AllOf(HasSubstr("old.c:13"), Not(HasSubstr("new.c"))));
}

}  // namespace
}  // namespace likwid_auto::test
