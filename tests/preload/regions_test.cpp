// Parallel regions are found, counted and named, with no change to the program.
#include <filesystem>
#include <sstream>

#include "tests/preload/subjects.h"

namespace likwid_auto::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using Regions = OnRuntime;
INSTANTIATE_TEST_SUITE_P(Runtimes, Regions, testing::Values("gcc", "clang", "gcc_libomp"), runtime_name);

TEST_P(Regions, IdleTimeBetweenRegionsIsInNeither) {
    for (const char* policy : {"active", "passive"}) {
        SCOPED_TRACE(policy);
        const Profiled profiled({program("regions"), "idle_gaps"}, {{"OMP_WAIT_POLICY", policy}});
        const Results results = profiled.results();
        std::istringstream printed(profiled.outcome.out);
        double naps_and_gaps_s = 0;
        for (const char* name : {"first_nap", "second_nap"}) {
            SCOPED_TRACE(name);
            double elapsed_s = 0;
            ASSERT_TRUE(printed >> elapsed_s);
            naps_and_gaps_s += elapsed_s + 0.25;
            const RegionResult& region = results.region(name);
            EXPECT_THAT(region.wall_s, lasts_at_most(elapsed_s));
            ASSERT_EQ(region.threads.size(), 3);
            for (const ThreadResult& thread : region.threads) {
                EXPECT_THAT(thread.work_s, lasts_at_least(0.05));
                EXPECT_THAT(thread.work_s + thread.wait_s.value(), lasts_at_most(elapsed_s));
            }
        }
        EXPECT_THAT(results.wall_s.value(), lasts_at_least(naps_and_gaps_s));
        EXPECT_EQ(results.calls("program").size(), 1);
        EXPECT_EQ(results.calls("thread"), Calls{});
    }
}

TEST_P(Regions, AlternatingTeamsAreCountedExactly) {
    const std::uint64_t rounds = GetParam() == "clang" ? 50'000 : 5000;  // libgomp makes new threads each time.
    // LLVM's runtime yields its CPU in every round by default, which on a busy machine costs a whole time slice.
    const Environment settings{{"ROUNDS", std::to_string(rounds)}, {"KMP_USE_YIELD", "0"}};
    const Results results = Profiled({program("regions"), "alternate"}, passive(settings)).results();
    EXPECT_EQ(results.calls("parallel"), (Calls{{"team_of_four", rounds}, {"team_of_two", rounds}}));
    EXPECT_THAT(of_threads(results.region("team_of_four"), &ThreadResult::calls),
                ElementsAre(rounds, rounds, rounds, rounds));
    EXPECT_THAT(of_threads(results.region("team_of_two"), &ThreadResult::thread), ElementsAre(0, 1));
    EXPECT_THAT(of_threads(results.region("team_of_two"), &ThreadResult::calls), Each(rounds));
}

TEST_P(Regions, OnePragmaIsOneRegion) {
    const Results results = measure({program("regions"), "shapes"}, {{"OMP_CANCELLATION", "true"}});
    EXPECT_EQ(results.calls("parallel"), (Calls{{"team_of_two", 1},
                                                {"inlined_twice", 2},
                                                {"contended_critical", 1},
                                                {"with_taskloop", 1},
                                                {"cancelled", 2}}));
    EXPECT_THAT(of_threads(results.region("cancelled"), &ThreadResult::calls), ElementsAre(2, 2, 2));

    const std::string file = source("tests/preload/programs/regions.c");
    const std::string text = read_file(file);
    const auto line = static_cast<int>(count_occurrences(text.substr(0, text.find("looks for this line")), "\n")) + 1;
    const RegionResult& region = results.region("inlined_twice");
    EXPECT_EQ(region.name, "inlined_twice (regions.c:" + std::to_string(line) + ")");
    EXPECT_EQ(region.line, line);
    EXPECT_EQ(region.file, file);
    EXPECT_EQ(region.module, "regions_" + GetParam());
}

TEST_P(Regions, SerialisedCallsCount) {
    const Results results = measure({program("regions"), "serialised"});
    EXPECT_EQ(results.calls("parallel"), (Calls{{"conditional", 5}, {"one_thread", 1}}));
    EXPECT_THAT(of_threads(results.region("conditional"), &ThreadResult::calls), ElementsAre(5, 2));
}

TEST_P(Regions, NestedTimeIsNotAddedTwice) {
    for (const auto& [scenario, inner_threads] : {std::pair("nested", 2U), std::pair("nested_inactive", 1U)}) {
        const Results results = measure({program("regions"), scenario});
        EXPECT_EQ(results.calls("parallel"), (Calls{{"outer", 1}, {"inner", 2}}));
        EXPECT_EQ(results.region("inner").threads.size(), inner_threads);
        EXPECT_THAT(results.region("inner").wall_s, lasts_at_least(0.1));
        EXPECT_LE(results.region("inner").wall_s, results.region("outer").wall_s);
        EXPECT_THAT(of_threads(results.region("outer"), &ThreadResult::work_s),
                    ElementsAre(lasts_at_least(0.1), lasts_at_least(0.1)));
        if (perf_event_works()) {
            EXPECT_NEAR(results.region("outer").events.at("page-faults").value(), 1000, 100);
        }
    }
}

TEST_P(Regions, RecursionAddsCallsButNotTime) {
    const Results results = measure({program("regions"), "recursive"});
    EXPECT_EQ(results.calls("parallel"), (Calls{{"descend", 5}}));
    EXPECT_THAT(results.region("descend").wall_s, lasts_at_least(0.1));
    EXPECT_LE(results.region("descend").wall_s, results.wall_s.value());
}

TEST_P(Regions, InsideTasksTeamsAndTargets) {
    EXPECT_EQ(measure({program("regions"), "in_task"}).calls("parallel"), (Calls{{"in_task", 1}, {"team_of_two", 3}}));
    const Results league = measure({program("regions"), "league"}, {{"KMP_TEAMS_THREAD_LIMIT", "8"}});
    EXPECT_EQ(league.calls("parallel"), (Calls{{"league", 1}, {"one_thread", 2}}));
    if (GetParam() == "gcc_libomp") return;  // LLVM's runtime lacks GCC's entry points for `target`.
    const Results target = measure({program("regions"), "target_nowait"});
    EXPECT_EQ(target.calls("parallel"), (Calls{{"team_of_two", 1}}));
    EXPECT_EQ(target.calls("thread"), Calls{});
}

TEST_P(Regions, EveryConstructIsSeenOnce) {
    const Results results = measure({program("regions"), "constructs"});
    EXPECT_EQ(results.calls("parallel").size(), 11);
    for (const RegionResult& region : results.regions) {
        if (region.kind != "parallel") continue;
        EXPECT_EQ(region.calls, 1) << region.name;
        EXPECT_THAT(of_threads(region, &ThreadResult::calls), ElementsAre(1, 1)) << region.name;
    }
}

TEST_P(Regions, EachThreadHasItsOwnFaults) {
    SKIP_WITHOUT_PERF_EVENT();
    EXPECT_THAT(of_threads(measure({program("regions"), "faults"}).region("touch_by_number"), &ThreadResult::events),
                ElementsAre(faults_near(1000), faults_near(2000), faults_near(3000)));
    EXPECT_THAT(of_threads(measure({program("regions"), "faults_after_short_calls"}).region("touch_by_number"),
                           &ThreadResult::events),
                ElementsAre(faults_near(1899), faults_near(2 * 1899), faults_near(3 * 1899)));
}

TEST_P(Regions, CallersSplitARegion) {
    EXPECT_EQ(measure({program("regions"), "two_callers"}).region("team_of_two").calls, 4);
    Calls by_caller;
    for (const RegionResult& region :
         measure({program("regions"), "two_callers"}, {{"LIKWID_AUTO_CALLERS", "1"}}).regions) {
        if (region.kind == "parallel") by_caller[region.name.substr(region.name.find(')') + 1)] = region.calls;
    }
    EXPECT_EQ(by_caller, (Calls{{" < from_solver", 3}, {" < from_checker", 1}}));
}

TEST_P(Regions, PatternsChooseRegions) {
    const Environment settings{{"LIKWID_AUTO_INCLUDE", "loop_*"}, {"LIKWID_AUTO_EXCLUDE", "*runtime"}};
    EXPECT_EQ(measure({program("regions"), "constructs"}, settings).calls("parallel"), (Calls{{"loop_static", 1},
                                                                                              {"loop_dynamic", 1},
                                                                                              {"loop_guided", 1},
                                                                                              {"loop_any_dynamic", 1},
                                                                                              {"loop_any_guided", 1}}));
}

TEST_P(Regions, AreSeenWithoutOmpt) {
    const Results results = measure({program("regions"), "constructs"}, {{"OMP_TOOL", "disabled"}});
    EXPECT_EQ(results.calls("parallel").size(), 11);
    EXPECT_THAT(of_threads(results.region("sections"), &ThreadResult::calls), ElementsAre(1, 1));
    EXPECT_EQ(count_occurrences(results.notes, "OMPT is turned off"), GetParam() == "clang" ? 1 : 0);
}

using Libraries = OnRuntime;
INSTANTIATE_TEST_SUITE_P(Runtimes, Libraries, testing::Values("gcc", "clang"), runtime_name);

TEST_P(Libraries, WorkThroughPythonsCtypes) {
    SKIP_WITHOUT_PERF_EVENT();
    if (!std::filesystem::exists("/usr/bin/python3")) GTEST_SKIP() << "python3 is not installed";
    const Results results =
        measure({"/usr/bin/python3", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1]).touch_by_number()",
                 program("plugin")});
    EXPECT_THAT(of_threads(results.region("touch_by_number"), &ThreadResult::events),
                ElementsAre(faults_near(1000), faults_near(2000), faults_near(3000)));
}

TEST_P(Libraries, StrippedOnesShowModuleOffsetAndCaller) {
    const Scratch scratch;
    ASSERT_EQ(run({"strip", "-o", scratch / "libstripped.so", program("plugin")}).status, 0);
    const auto calls = measure({subject("host"), scratch / "libstripped.so", "touch_by_number"}).calls("parallel");
    ASSERT_EQ(calls.size(), 1);
    // Clang keeps the function's name in a string that it passes to the runtime, which stripping leaves in place.
    EXPECT_THAT(calls.begin()->first,
                StartsWith(GetParam() == "gcc" ? "touch_by_number (libstripped.so+0x" : "touch_by_number"));
}

TEST_P(Libraries, SeparateDebugFilesAreFound) {
    const Scratch scratch;
    const std::string split =
        "objcopy --only-keep-debug \"$0\" lib.debug && objcopy -S --add-gnu-debuglink=lib.debug \"$0\" lib.so";
    ASSERT_EQ(run({"sh", "-c", split, program("plugin")}, {}, scratch.path()).status, 0);
    EXPECT_EQ(measure({subject("host"), scratch / "lib.so", "touch_by_number"}).region("touch_by_number").file,
              source("tests/preload/programs/plugin.c"));
}

TEST_P(Libraries, CppNamesAreReadable) {
    const Results results = measure({program("names")});
    EXPECT_THAT(results.calls("parallel"),
                ElementsAre(testing::Pair("physics::Grid::refine", 1), testing::Pair(StartsWith("physics::sum"), 1)));
    EXPECT_EQ(results.calls("thread"),
              (Calls{{"std::thread<physics::Reader>", 1}, {"std::thread<physics::Writer>", 2}}));
}

TEST(Libgomp, LegacyEntriesAreSeen) {
    const Results results = measure({subject("legacy")});
    EXPECT_EQ(results.calls("parallel"),
              (Calls{{"plain", 2}, {"sections", 1}, {"dynamic_loop", 1}, {"static_loop", 1}}));
    EXPECT_THAT(of_threads(results.region("plain"), &ThreadResult::calls), ElementsAre(2, 2, 2));
}

TEST(Libgomp, AStaticOneIsExplained) {
    const Profiled profiled({subject("regions_static"), "faults"}, passive());
    EXPECT_EQ(profiled.results().calls("parallel"), Calls{});
    EXPECT_THAT(profiled.results().notes, HasSubstr("linked statically"));
    EXPECT_THAT(profiled.outcome.err, HasSubstr("linked statically"));
}

TEST(Profile, KeepsItsNamesWhenTheProgramIsGone) {
    const Scratch scratch;
    std::filesystem::copy(subject("regions_gcc"), scratch / "app");
    const Profiled profiled({scratch / "app", "serialised"}, {{"LIKWID_FILEPATH", "%e.txt"}});
    std::filesystem::remove(scratch / "app");
    EXPECT_THAT(profiled.directory.files(), ElementsAre("app.txt", "app.txt.json"));
    EXPECT_EQ(profiled.outcome.err, "likwid-auto: wrote app.txt; read it with: likwid-auto-report app.txt\n");
    EXPECT_EQ(read_results(profiled.directory / "app.txt").region("conditional").calls, 5);
    EXPECT_TRUE(profiled.results().complete);
}

// Every measured process waits for the collector to load, and simdjson would bring the shared C++ library along.
TEST(Collector, LoadsNoJsonParser) {
    EXPECT_THAT(run({"readelf", "-d", built("libexec/likwid-auto-collector")}).out,
                testing::AllOf(HasSubstr("libc.so"), testing::Not(HasSubstr("simdjson"))));
}

TEST(Library, NeedsGlibcAloneAndShowsOnlyItsHooks) {
    const std::string library = built("lib/liblikwid_auto.so");
    const Outcome needed = run(
        {"sh", "-c", "readelf -d \"$0\" | grep NEEDED | grep -Ev '\\[(lib(c|m|dl|pthread)\\.so|ld-linux)'", library});
    EXPECT_EQ(needed.out + needed.err, "");
    const Outcome others =
        run({"sh", "-c",
             "nm -D --defined-only -j \"$0\" | sed s/@.*// | grep -Ev "
             "'^(GOMP_|omp_|__kmpc_|likwid_|nvmon_marker|kokkosp_|perfmon_)' | LC_ALL=C sort -u | xargs",
             library});
    EXPECT_EQ(
        others.out,
        "GLIBC_2.3.2 GLIBC_2.30 GLIBC_2.31 GLIBC_2.34 "
        "InitializeInjectionNvtx2 LIKWID_AUTO _Exit __asan_default_options __libc_start_main __longjmp_chk "
        "_exit _longjmp "
        "cnd_timedwait cnd_wait dlclose execl execle execlp execv execve execveat execvp execvpe exit fexecve getenv "
        "longjmp "
        "mtx_lock mtx_timedlock ompc_set_num_threads ompt_start_tool popen posix_spawn posix_spawnp prctl "
        "pthread_barrier_wait pthread_clockjoin_np pthread_cond_clockwait pthread_cond_timedwait pthread_cond_wait "
        "pthread_create pthread_getaffinity_np pthread_join pthread_mutex_clocklock pthread_mutex_lock "
        "pthread_mutex_timedlock pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock pthread_rwlock_rdlock "
        "pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock pthread_rwlock_wrlock pthread_timedjoin_np "
        "sched_getaffinity sem_clockwait sem_timedwait sem_wait setcontext setresuid setreuid setuid siglongjmp "
        "syscall system thrd_create thrd_join\n");
    // The linker must not see these, or it would link the profiler into a program that only uses the C API.
    EXPECT_EQ(
        run({"sh", "-c", "nm -D --defined-only -j \"$0\" | grep ^perfmon_ | sed 's/^[^@]*//' | uniq", library}).out,
        "@LIKWID_AUTO\n");
}

}  // namespace
}  // namespace likwid_auto::test
