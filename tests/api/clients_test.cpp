// Programs in C, Fortran, Rust and Lua, built as their users would build them.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sched.h>

#include <algorithm>

#include "profile/marker_file.h"
#include "tests/support/command.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const fs::path likwid_examples = "/usr/share/likwid/examples";

constexpr const char* marked_program = R"(#include <likwid.h>
int main(void) {
    LIKWID_MARKER_INIT;
    for (int i = 0; i < 3; ++i) {
        LIKWID_MARKER_START("sum");
        LIKWID_MARKER_STOP("sum");
    }
    LIKWID_MARKER_CLOSE;
#ifdef WITH_API
    return topology_init() == 0 && get_cpuTopology()->numSockets > 0 ? 0 : 1;
#endif
})";

class Clients : public testing::Test {
protected:
    /// In the script, $flags are pkg-config's, $compat is the opt-in folder and $examples holds our examples.
    Outcome attempt(const std::string& script) {
        return run({"sh", "-ec",
                    "flags=$(pkg-config --cflags --libs likwid-auto); "
                    "compat=$(pkg-config --variable=compatdir likwid-auto); " +
                        script},
                   environment, directory.path());
    }

    std::string shell(const std::string& script) {
        const Outcome outcome = attempt(script);
        EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.out << outcome.err;
        return outcome.out;
    }

    /// Returns the tag's calls in the marker file that the last program wrote, or 0 if it is not there. Removes the
    /// file.
    std::uint64_t calls_of(const std::string& tag) {
        const auto regions = profile::read_marker_file(directory / "markers.txt").regions;
        fs::remove(directory / "markers.txt");
        const auto found = std::ranges::find(regions, tag, &profile::MarkerRegion::tag);
        return found == regions.end() ? 0 : found->rows.at(0).calls;
    }

    Scratch directory;
    Environment environment = {{"PKG_CONFIG_PATH", built("lib/pkgconfig")},
                               {"LIKWID_FILEPATH", "markers.txt"},
                               {"OMP_NUM_THREADS", "2"},
                               {"OMP_WAIT_POLICY", "passive"},
                               {"examples", source("examples/api")}};
};

TEST_F(Clients, PkgConfigGivesMarkersAndTheApi) {
    directory.write("main.c", marked_program);
    shell("cc -std=c99 -Wall -Wextra -pedantic -Werror -DWITH_API main.c $flags; ./a.out");
    EXPECT_EQ(calls_of("sum"), 3U);
}

TEST_F(Clients, FindPackageGivesMarkersAndTheApi) {
    directory.write("main.cpp", marked_program);
    directory.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(client CXX)\nfind_package(likwid-auto 0.1 REQUIRED)\n"
        "add_executable(client main.cpp)\ntarget_compile_definitions(client PRIVATE WITH_API)\n"
        "target_link_libraries(client likwid-auto::likwid-auto)\n");
    environment["CMAKE_PREFIX_PATH"] = built("");
    shell(
        fmt::format("cmake -B b -G {}; cmake --build b; b/client", installed("ninja") ? "Ninja" : "'Unix Makefiles'"));
    EXPECT_EQ(calls_of("sum"), 3U);
}

TEST_F(Clients, FindPackageLikwidTakesTheCompatFolder) {
    directory.write("main.c", marked_program);
    directory.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(client C)\nfind_package(LIKWID 5.2 REQUIRED)\n"
        "add_executable(client main.c)\ntarget_compile_definitions(client PRIVATE WITH_API LIKWID_PERFMON)\n"
        "target_include_directories(client PRIVATE ${LIKWID_INCLUDE_DIRS})\n"
        "target_link_libraries(client ${LIKWID_LIBRARIES})\n");
    shell(fmt::format("CMAKE_PREFIX_PATH=$compat cmake -B b -G {}; cmake --build b; b/client",
                      installed("ninja") ? "Ninja" : "'Unix Makefiles'"));
    EXPECT_EQ(calls_of("sum"), 3U);
}

class MarkerGetters : public Clients {
protected:
    MarkerGetters() { environment.insert({{"top", source("")}, {"LIKWID_EVENTS", "OS"}}); }

    static void expect_answers(const Outcome& outcome) {
        if (outcome.err.find("will be n/a") != std::string::npos) GTEST_SKIP() << outcome.err;
        EXPECT_THAT(outcome.out, testing::MatchesRegex("group 0 with 3 events\npage-faults: 20[01][0-9] last, "
                                                       "30[012][0-9] in all\n1 region step with 2 calls\n"))
            << outcome.err;
    }

    const std::string compile = "cc -D_GNU_SOURCE -I$top $top/tests/api/marker_getters.c ";
};

TEST_F(MarkerGetters, Answer) { expect_answers(attempt(compile + "$flags; ./a.out")); }

TEST_F(MarkerGetters, AnswerAProgramThatIsLinkedWithTheRealLikwid) {
    if (attempt(compile + "-llikwid").status != 0) GTEST_SKIP() << "LIKWID is not installed";
    environment["library"] = built("lib/liblikwid_auto.so");
    expect_answers(attempt("LD_PRELOAD=$library ./a.out"));
}

TEST_F(Clients, TheApiAloneLeavesNoFile) {
    const Outcome outcome = attempt("cc $examples/perfmon.c -Wl,--as-needed $flags; ./a.out");
    if (outcome.err.find("will be n/a") != std::string::npos) GTEST_SKIP() << outcome.err;
    EXPECT_THAT(outcome.out, ContainsRegex("page-faults: ([5-9][0-9]{3}|[0-9]{5,})\n"));
    EXPECT_THAT(directory.files(), testing::ElementsAre("a.out"));
}

TEST_F(Clients, TheApiLibraryExportsExactlyItsHeader) {
    environment["header"] = source("include/likwid-auto/likwid.h");
    environment["library"] = built("lib/liblikwid_auto_api.so");
    shell(R"(sed -nE '/^(typedef|#)/!s/^[A-Za-z][^(]* ([A-Za-z_]+)[([].*;$/\1/p' "$header" | sort > declared
             nm -D --defined-only "$library" | cut -d' ' -f3 | sort > defined; test -s defined; diff declared defined)");
}

TEST_F(Clients, LinkingWithLikwidsName) {
    directory.write("main.c", marked_program);
    shell(
        "cc -DWITH_API main.c $(pkg-config --cflags likwid-auto) -L$compat -llikwid; LD_LIBRARY_PATH=$compat ./a.out");
    EXPECT_EQ(calls_of("sum"), 3U);
}

TEST_F(Clients, AMarkerBinaryRunsUnderEachSoname) {
    directory.write("main.c", marked_program);
    directory.write("old.c",
                    "void likwid_markerInit(){} void likwid_markerClose(){}\n"
                    "void likwid_markerStartRegion(){} void likwid_markerStopRegion(){}\n");
    shell("cc -c main.c $(pkg-config --cflags likwid-auto); cc -c -fPIC old.c");
    for (const char* version : {"5.2", "5.3", "5.4", "5.5"}) {
        shell(
            fmt::format("cc -shared old.o -Wl,-soname,liblikwid.so.{} -o old.so; cc main.o old.so; rm old.so; "
                        "LD_LIBRARY_PATH=$compat ./a.out",
                        version));
        EXPECT_EQ(calls_of("sum"), 3U) << version;
    }
}

TEST_F(Clients, LoadingLikwidByNameFindsTheRealMarkers) {
    directory.write("main.c", R"(#include <dlfcn.h>
        int main(void) {
            void* library = dlopen("liblikwid.so", RTLD_NOW);
            int (*start)(const char*) = dlsym(library, "likwid_markerStartRegion");
            int (*stop)(const char*) = dlsym(library, "likwid_markerStopRegion");
            return start("sum") || stop("sum");
        })");
    shell("cc main.c -ldl; LD_LIBRARY_PATH=$compat ./a.out");
    EXPECT_EQ(calls_of("sum"), 1U);
}

TEST_F(Clients, TopologyAgreesWithLikwid) {
    if (attempt("cc $examples/topology.c -llikwid -o theirs").status != 0) GTEST_SKIP() << "LIKWID is not installed";
    const Outcome theirs = attempt("./theirs");
    if (theirs.status != 0) GTEST_SKIP() << "LIKWID does not run here: " << theirs.err;
    EXPECT_THAT(theirs.out, HasSubstr("NUMA node 0"));
    EXPECT_EQ(shell("cc $examples/topology.c $flags; ./a.out"), theirs.out);
}

class LikwidsExamples : public Clients {
protected:
    void SetUp() override {
        if (!fs::exists(likwid_examples)) GTEST_SKIP() << "Debian's likwid package is not installed";
    }

    void build(const char* compiler, const char* file) {
        shell(fmt::format("{} -fopenmp {} $flags", compiler, (likwid_examples / file).string()));
        EXPECT_THAT(shell("ldd a.out"), Not(HasSubstr("liblikwid.so")));
    }
};

TEST_F(LikwidsExamples, Markers) {
    directory.write("no_sleep.c", "unsigned sleep(unsigned seconds) { return 0; }");  // Saves 20 seconds.
    build("cc no_sleep.c", "C-markerAPI.c");
    shell("./a.out");
    EXPECT_EQ(calls_of("example"), 10U);
}

TEST_F(LikwidsExamples, FortranMarkers) {
    if (!fs::exists(built("include/likwid-auto/likwid.mod"))) GTEST_SKIP() << "gfortran is not installed";
    build("gfortran", "F-markerAPI.F90");
    shell("./a.out");
    EXPECT_EQ(calls_of("example"), 1U);
}

TEST_F(LikwidsExamples, MarkersReadBackInTheProgram) {
    // The example sets LIKWID_FILEPATH to a fixed path in /tmp, which another user may own, so the stub keeps ours.
    directory.write("keep_path.c", R"(#include <string.h>
        int __real_setenv(const char*, const char*, int);
        int __wrap_setenv(const char* name, const char* value, int replace) {
            return __real_setenv(name, value, replace && strcmp(name, "LIKWID_FILEPATH") != 0);
        })");
    build("cc -O2 keep_path.c -Wl,--wrap=setenv", "C-internalMarkerAPI.c");
    EXPECT_THAT(shell("./a.out"), ContainsRegex("copy : +FLOPS_DP : metric : +Runtime .RDTSC. .s. : +[0-9]+[.][0-9]+"));
}

// These two examples ask for hardware events and sleep for seconds. The stubs give them a group of software events
// instead, and replace the sleep with page faults and with the signal that ends the monitor's loop.
TEST_F(LikwidsExamples, Perfmon) {
    environment["GROUP"] = directory.write(
        "FAULTS.txt", "SHORT Faults\nEVENTSET\nPMC0 page-faults\nPMC1 minor-faults\n\nMETRICS\nFaults PMC0\n");
    directory.write("stubs.c", R"(#include <signal.h>
        #include "tests/support/subject.h"
        int __real_perfmon_addEventSet(const char*);
        int __wrap_perfmon_addEventSet(const char* events) { return __real_perfmon_addEventSet(getenv("GROUP")); }
        unsigned sleep(unsigned seconds) {
            touch_pages(1000);
            if (getenv("INTERRUPT")) raise(SIGINT);
            return 0;
        })");
    environment["top"] = source("");
    const char* compiler = "cc -O2 -Werror=implicit-function-declaration -I$top stubs.c -Wl,--wrap=perfmon_addEventSet";
    // The programs stay on one CPU, which must then show at least the 1,000 faults of a sleep.
    const std::string cpu = std::to_string(sched_getcpu());
    const std::string thousands = "[1-9][0-9]{3,}[.]0+\n";

    build(compiler, "C-likwidAPI.c");
    const Outcome outcome = attempt("taskset -c " + cpu + " ./a.out");
    EXPECT_THAT(outcome.out, ContainsRegex("with [0-9]+ CPUs"));
    build(compiler, "monitoring.c");
    if (outcome.err.find("will be n/a") != std::string::npos) GTEST_SKIP() << outcome.err;
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, ContainsRegex("Total sum measurements:.*PMC0 at CPU " + cpu + ": " + thousands));
    EXPECT_THAT(shell("INTERRUPT=1 taskset -c " + cpu + " ./a.out"),
                ContainsRegex("(Faults,cpu=" + cpu + " " + thousands + ".*){3}"));
}

TEST_F(Clients, FortranModule) {
    if (!fs::exists(built("include/likwid-auto/likwid.mod"))) GTEST_SKIP() << "gfortran is not installed";
    EXPECT_THAT(shell("gfortran -Wall -Werror $examples/module.f90 $flags; ./a.out"),
                HasSubstr("total 43.178 in 3 calls"));
    EXPECT_EQ(calls_of("sum"), 3U);
}

TEST_F(Clients, Rust) {
    // rustup's rustc finds its toolchain through these.
    for (const char* name : {"HOME", "RUSTUP_HOME"}) {
        if (const char* value = std::getenv(name)) environment[name] = value;
    }
    if (attempt("rustc --version").status != 0) GTEST_SKIP() << "rustc is not installed";
    EXPECT_EQ(shell("rustc -D warnings $examples/markers.rs -L $compat; LD_LIBRARY_PATH=$compat ./markers"),
              "total 43.178\n");
    EXPECT_EQ(calls_of("sum"), 3U);
}

TEST_F(Clients, Lua) {
    if (!installed("lua5.4") || !fs::exists(built("lib/lua/5.4/likwid_auto.so")))
        GTEST_SKIP() << "Lua 5.4 is not installed";
    environment["LUA_CPATH"] = built("lib/lua/5.4/?.so");
    environment["script"] = source("tests/api/tables_test.lua");
    EXPECT_EQ(shell("HWLOC_SYNTHETIC='pack:2 [numa] l3:1(size=1MiB) core:2 pu:2' lua5.4 $script"), "passed\n");
    const Outcome outcome = attempt("lua5.4 $examples/perfmon.lua");
    if (outcome.err.find("will be n/a") != std::string::npos) GTEST_SKIP() << outcome.err;
    EXPECT_THAT(outcome.out, ContainsRegex("page-faults: [1-9][0-9]*\n")) << outcome.err;
}

}  // namespace
}  // namespace likwid_auto::test
