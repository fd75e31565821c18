// Kokkos' kernels and regions, and NVTX's ranges, under the launcher.
#include "tests/mpi/jobs.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;
using Rows = std::map<std::string, int>;

std::string program(const std::string& name) { return built("tests/programs/" + name); }

/// The calls of each kind and name.
Rows rows_in(const Json& report) {
    Rows rows;
    for (const Json& region : report.at("regions")) {
        if (region.at("kind") != "program" && region.at("kind") != "thread")
            rows[region.at("kind").get<std::string>() + ' ' + region.at("name").get<std::string>()] +=
                region.at("calls").get<int>();
    }
    return rows;
}

Json row_of(const Json& report, const std::string& name) {
    return *std::ranges::find(report.at("regions"), Json(name), [](const Json& region) { return region.at("name"); });
}

TEST(Kokkos, KernelsThatShareAPragmaGetARowEachUnderTheirLabels) {
    const std::string even = "Solver::even<double> (with a long label)";
    for (const char* host : {"kokkos_host_gcc", "kokkos_host_clang"}) {
        const Launched launched({program(host)});
        EXPECT_EQ(launched.outcome.out, "fences: 0\n");
        ASSERT_EQ(rows_in(launched.report), (Rows{{"parallel " + even, 10},
                                                  {"parallel uneven", 10},
                                                  {"parallel step", 10},
                                                  {"marker step", 1},
                                                  {"kernel on device (launch)", 1}}));
        const Json uneven = row_of(launched.report, "uneven");
        EXPECT_EQ(uneven.at("threads").size(), 2U);
        EXPECT_GT(uneven.at("imbalance_s").get<double>(), 0.05);
        EXPECT_THAT(run({built("bin/likwid-auto-report"), launched.directory.path()}).out, HasSubstr(even));
        if (!launched.report.at("noisy").get<bool>()) {
            EXPECT_THAT(launched.report.at("findings").at(0).at("text").get<std::string>(),
                        testing::StartsWith("uneven: "));
        }
        if (!perf_event_works()) continue;
        EXPECT_GT(row_of(launched.report, even).at("events").at("task-clock").get<double>(), 0);
        EXPECT_THAT(row_of(launched.report, even).at("hot").at(0).at("function").get<std::string>(),
                    HasSubstr("crunch"));
    }
}

TEST(Kokkos, ABarePreloadIsItsToolOnlyIfItIsNamed) {
    const Arguments host{program("kokkos_host_gcc")};
    EXPECT_EQ(Profiled(host).results().calls("parallel").size(), 1U);
    EXPECT_EQ(Profiled(host, {{"KOKKOS_TOOLS_LIBS", built("lib/liblikwid_auto.so")}}).results().region("uneven").calls,
              10U);
}

TEST(Kokkos, DebiansSerialBuildGetsKernelsRegionsAndSections) {
    if (!std::filesystem::exists(program("kokkos_serial"))) GTEST_SKIP() << "Kokkos is not installed";
    const Launched launched({program("kokkos_serial")});
    EXPECT_EQ(launched.outcome.out, "499500\n");
    EXPECT_EQ(without_our_lines(launched.outcome.err), "");
    EXPECT_EQ(rows_in(launched.report), (Rows{{"kernel fill", 7},
                                              {"kernel dot", 7},
                                              {"kernel prefix", 1},
                                              {"kernel Kokkos::View::initialization [values]", 1},
                                              {"marker solve", 1},
                                              {"marker section", 7}}));
}

TEST(Kokkos, AToolThatTheUserHasChosenInAnyWayIsLeftAlone) {
    const std::string tool = program("kokkos_tool.so");
    const std::string in_script = R"(export "$1=$2"; exec "$0")";
    std::vector<Arguments> commands{{"sh", "-c", in_script, program("kokkos_host_gcc"), "KOKKOS_TOOLS_LIBS", tool}};
    if (const std::string serial = program("kokkos_serial"); std::filesystem::exists(serial)) {
        commands.push_back({"sh", "-c", in_script, serial, "KOKKOS_PROFILE_LIBRARY", tool});
        commands.push_back({serial, "--kokkos-tools-library=" + tool});
    }
    for (const Arguments& command : commands) {
        const Launched launched(command);
        EXPECT_EQ(launched.outcome.status, 0) << launched.outcome.err;
        EXPECT_THAT(launched.outcome.out, HasSubstr("their tool sees"));
        for (const auto& [row, calls] : rows_in(launched.report))
            EXPECT_THAT(row, testing::StartsWith("parallel (anonymous"));
    }
}

TEST(Attachment, TheEnvironmentStaysAsItIsAndGetenvWorksAtAnyTime) {
    EXPECT_THAT(Launched({"env"}).outcome.out, testing::Not(testing::ContainsRegex("KOKKOS|NVTX")));
    const Outcome early =
        run({"true"}, {{"LD_PRELOAD", built("lib/liblikwid_auto.so") + ':' + program("early_getenv.so")}});
    EXPECT_EQ(early.status, 0);
    EXPECT_EQ(early.out, "resolved\n");
}

TEST(Nvtx, RangesBecomeMarkers) {
    if (!std::filesystem::exists(program("nvtx"))) GTEST_SKIP() << "NVTX's header is not installed";
    const Launched launched({program("nvtx")});
    EXPECT_EQ(launched.outcome.out, "0 1 0 -1\n");
    EXPECT_EQ(rows_in(launched.report), (Rows{{"marker outer", 3},
                                              {"marker registered", 3},
                                              {"marker größe €", 3},
                                              {"marker free", 3},
                                              {"marker handed over", 0}}));
    EXPECT_THAT(launched.report.at("notes").dump(), HasSubstr("ended on another thread"));
    EXPECT_EQ(rows_in(Launched({program("nvtx")}, {{"NVTX_INJECTION64_PATH", "libm.so.6"}}).report), Rows());
}

}  // namespace
}  // namespace likwid_auto::test
