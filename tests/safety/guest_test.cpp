// The library shares the program's process with plug-ins, allocators and other tools, and must disturb none of them.
#include <sys/resource.h>

#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {
namespace fs = std::filesystem;

void expect_ten_calls(const Compared& run) {
    EXPECT_EQ(run.outcome.status, 0) << run.outcome.err;
    const Results results = run.results();
    EXPECT_TRUE(results.complete) << run.outcome.err;
    EXPECT_EQ(results.process_count, 1U);
    EXPECT_EQ(results.calls("parallel"), (Calls{{"work", 10}}));
}

TEST(Guest, TheProgramSeesNoChange) {
    for (const auto& compiler : both_compilers) {
        for (const char* scenario : {"pauses", "uses_small_stacks", "describes_itself", "is_interrupted",
                                     "reopens_stdin_beside_new_threads"}) {
            SCOPED_TRACE(compiler + " " + scenario);
            expect_ten_calls(Compared({safety_subject("guest_" + compiler), scenario}));
        }
    }
}

TEST(Guest, RegionsAndLocksInConstructorsAndDestructors) {
    for (const auto& compiler : both_compilers) {
        const Compared run({safety_subject("guest_" + compiler), "works_outside_main"}, {{"OUTSIDE_MAIN", "1"}});
        EXPECT_TRUE(run.results().complete);
        EXPECT_EQ(run.results().calls("parallel"), (Calls{{"work", 3}})) << compiler;
    }
}

TEST(Guest, DestructorsRunAndThreadsAreRecordedHoweverTheyEnd) {
    const Calls threads{{"cancelled_thread", 1}, {"exiting_thread", 1}, {"throwing_thread", 1}};
    const std::string host = safety_subject("plugin_host");
    for (const Arguments& command :
         {Arguments{safety_subject("unwinding_gcc")}, Arguments{safety_subject("unwinding_clang")},
          Arguments{host, safety_subject("unwinding.so")}}) {
        SCOPED_TRACE(command[0]);
        const Compared run(command);
        EXPECT_EQ(count_occurrences(run.outcome.out, "destroyed"), 3U);
        EXPECT_EQ(run.results().calls("thread"), threads);
        EXPECT_THAT(run.results().calls("parallel"),
                    ::testing::ElementsAre(::testing::Pair(HasSubstr("catch_in_team"), 2U)));
    }
    EXPECT_EQ(Compared({host, "threads"}).results().calls("thread"), (Calls{{"leave", 1}, {"linger", 1}}));
}

/// Copies a library with another name for libgomp in it, as Python's wheels have.
std::string with_renamed_runtime(const Scratch& directory, const std::string& from, const std::string& name) {
    std::string bytes = read_file(from);
    for (auto at = bytes.find("libgomp.so.1"); at != std::string::npos; at = bytes.find("libgomp.so.1", at))
        bytes.replace(at, 7, "libcopy");
    return directory.write(name, bytes);
}

TEST(Guest, EachPluginReachesItsOwnRuntime) {
    const std::string first = safety_subject("plugin_first.so");
    const std::string clang = safety_subject("plugin_clang.so");
    const std::string libgomp = run({"sh", "-c", R"(ldd "$0" | awk '/libgomp/ {printf "%s", $3}')", first}).out;
    const Scratch wheel;
    const std::string runtime = with_renamed_runtime(wheel, libgomp, "libcopy.so.1");
    const std::string other = with_renamed_runtime(wheel, safety_subject("plugin_other.so"), "other.so");
    for (const Arguments& order : {Arguments{first, runtime, other, clang, first, other, clang},
                                   Arguments{runtime, other, first, other, clang, first, clang},
                                   Arguments{clang, runtime, first, other, other, first, clang}}) {
        const Compared run(Arguments{safety_subject("plugin_host")} + order);
        EXPECT_EQ(run.outcome.out, "3\n3\n3\n3\n3\n3\n");
        EXPECT_EQ(run.results().calls("parallel"), (Calls{{"first_team", 2}, {"other_team", 2}, {"clang_team", 2}}));
    }
}

TEST(Guest, AnotherPluginAtAnUnloadedOnesAddressHasItsOwnName) {
    const std::string first = safety_subject("plugin_first.so");
    const std::string other = safety_subject("plugin_other.so");
    // libgomp is loaded by itself, since unloading it under its idle threads crashes any program.
    const Compared run(
        {safety_subject("plugin_host"), "libgomp.so.1", first, "close", other, other, "close", "close", first});
    EXPECT_EQ(run.outcome.out, "3\n3\n3\n3\n");
    EXPECT_EQ(run.results().calls("parallel"), (Calls{{"first_team", 2}, {"other_team", 2}}));
}

TEST(Guest, TheProgramMayCloseEveryDescriptorAndReuseTheNumbers) {
    for (const auto& compiler : both_compilers) {
        for (const std::uint64_t files : {256U, 1024U}) {
            SCOPED_TRACE(compiler + " " + std::to_string(files));
            const Compared run(confined({limit(RLIMIT_NOFILE, files, files)},
                                        {safety_subject("guest_" + compiler), "takes_all_descriptors"}));
            EXPECT_EQ(run.outcome.out, "offset 1, 0 lost\n");
            EXPECT_EQ(read_file(run.directory / "own"), "0123456789abcdefghijklmnopqrstuvwxyz");
            const RegionResult region = run.results().region("touch_in_team");
            EXPECT_EQ(region.calls, 2U);
            // The library must open its counters again. An estimate from the smaller first call would be too low.
            if (perf_event_works()) {
                EXPECT_NEAR(region.events.at("page-faults").value(), 2 * (100 + 300), 40);
            } else {
                EXPECT_EQ(region.events.at("page-faults"), std::nullopt);
            }
        }
    }
}

TEST(Guest, TheLastLineReachesAStderrThatWasClosedAtExit) {
    const Compared run({"sh", "-c", R"({ "$0" closes_stderr_at_exit 2>&1; } | cat >&2)", safety_subject("guest_gcc")});
    EXPECT_THAT(run.outcome.err, HasSubstr("likwid-auto: wrote"));
}

TEST(Guest, AStderrWithoutAReaderRaisesNoSignal) {
    const Compared run({"sh", "-c", R"(mkfifo pipe; exec 5<>pipe 6>pipe 5<&-; rm pipe; exec "$0" plain 2>&6)",
                        safety_subject("endings_gcc")});
    expect_ten_calls(run);
}

TEST(Guest, ASecondOmptToolStillSeesItsRegions) {
    for (const char* variable : {"OMP_TOOL_LIBRARIES", "LD_PRELOAD"}) {
        const Compared run({safety_subject("endings_clang"), "plain"}, {{variable, safety_subject("other_tool.so")}});
        EXPECT_THAT(run.outcome.out, HasSubstr("the other tool saw 10 regions"));
        expect_ten_calls(run);
    }
}

TEST(Guest, AMallocReplacementIsNeverCalledBack) {
    const Compared run({safety_subject("endings_gcc"), "plain"}, {{"LD_PRELOAD", safety_subject("other_malloc.so")}});
    expect_ten_calls(run);
}

/// Builds a libstdc++.so.6 that has a function which the system's lacks, and lacks all of the system's.
void build_foreign_libstdcxx(const Scratch& directory) {
    directory.write("newer.c", "int newer(void) { return 7; }");
    directory.write("plugin.c", "int newer(void); int run(void) { return newer(); }");
    const Outcome build =
        run({"sh", "-ec",
             "gcc -shared -fPIC newer.c -o libstdc++.so.6 -Wl,-soname,libstdc++.so.6\n"
             "gcc -shared -fPIC plugin.c -o plugin.so libstdc++.so.6 -Wl,--enable-new-dtags,-rpath,$PWD"},
            {}, directory.path());
    ASSERT_EQ(build.status, 0) << build.err;
}

TEST(Guest, TheProgramKeepsItsOwnLibstdcxxAndTheCollectorOurs) {
    const Scratch foreign;
    build_foreign_libstdcxx(foreign);
    const Compared by_runpath(
        {safety_subject("plugin_host"), safety_subject("plugin_first.so"), foreign / "plugin.so"});
    EXPECT_EQ(by_runpath.outcome.out, "3\n7\n");
    expect_ten_calls(Compared({safety_subject("endings_gcc"), "plain"}, {{"LD_LIBRARY_PATH", foreign.path()}}));
}

TEST(Guest, AProgramBuiltWithAddressSanitizerRuns) {
    // The leak check traces the process's threads, which containers may forbid.
    expect_ten_calls(Compared({safety_subject("endings_asan"), "plain"}, {{"LSAN_OPTIONS", "detect_leaks=0"}}));
}

TEST(Guest, AProgramWithThreadSanitizerLinkedInRuns) {
    // The sanitizer itself fails now and then where addresses are random.
    const Arguments command{"setarch", "-R", safety_subject("crowd_tsan"), "live_threads", "8", "1"};
    if (!allowed(command)) GTEST_SKIP() << "Clang's ThreadSanitizer is absent or cannot run here";
    const Results results = Compared(command).results();
    EXPECT_EQ(results.region("live").threads.size(), 8U);
    EXPECT_THAT(results.notes, HasSubstr("a sanitizer starts the program's threads"));
}

TEST(Guest, OurFilesHavePointsWhereTheProgramHasDecimalCommas) {
    const Scratch locales;
    locales.write("definition", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    run({"sh", "-c", "localedef -c -i definition ./commas"}, {}, locales.path());
    if (!fs::exists(locales / "commas/LC_NUMERIC")) GTEST_SKIP() << "localedef cannot make a locale here";
    const Compared run({safety_subject("guest_gcc"), "uses_decimal_commas"},
                       {{"LOCPATH", locales.path()}, {"LC_NUMERIC", "commas"}, {"LIKWID_FILEPATH", "out"}});
    EXPECT_EQ(run.outcome.out, "1,5\n");
    expect_ten_calls(run);
    EXPECT_THAT(read_file(run.directory / "out"), Not(HasSubstr(",")));
}

class UnderATool : public ::testing::TestWithParam<Arguments> {};

TEST_P(UnderATool, TheProgramRunsAndIsMeasured) {
    if (!allowed(GetParam() + Arguments{"/bin/true"})) GTEST_SKIP() << GetParam()[0] << " is absent or cannot run here";
    const Profiled run(GetParam() + Arguments{safety_subject("endings_gcc"), "plain"},
                       patient({{"LIKWID_FILEPATH", "%e"}}));
    EXPECT_EQ(run.outcome.status, 0) << run.outcome.err;
    EXPECT_THAT(run.outcome.out, HasSubstr("done\n"));
    EXPECT_THAT(without_our_lines(run.outcome.err), Not(HasSubstr("==")));
    await_collectors(run.directory);
    EXPECT_EQ(run.results().calls("parallel")["work"], 10U) << run.outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Guest, UnderATool,
                         ::testing::Values(Arguments{"strace", "-f", "-o", "/dev/null"},
                                           Arguments{"gdb", "-nx", "-batch", "-return-child-result", "-iex",
                                                     "set debuginfod enabled off", "-ex", "run", "--args"},
                                           Arguments{"valgrind", "-q", "--vgdb=no", "--error-exitcode=9"}),
                         [](const auto& tool) { return tool.param[0]; });

}  // namespace
}  // namespace likwid_auto::test
