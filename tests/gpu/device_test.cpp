// The real CUPTI and NVML, wherever there is a GPU.
#include <csignal>

#include "tests/gpu/expectations.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;

class Device : public testing::Test {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(subject_)) GTEST_SKIP() << "CMake found no CUDA toolkit";
        static const Outcome probe = run({subject_, "probe"}, cuda_environment());
        if (probe.status != 0) GTEST_SKIP() << "no GPU here: " << probe.err;
    }

    /// Passes on the variables with which a cluster locates the driver and hands out its GPUs.
    static Environment cuda_environment() {
        Environment environment;
        for (const char* name : {"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES"}) {
            if (const char* value = std::getenv(name)) environment[name] = value;
        }
        return environment;
    }

    const std::string subject_ = built("tests/device_subject");
};

TEST_F(Device, CountsTheExampleExactly) {
    const Profiled run({built("examples/saxpy")}, cuda_environment());
    ASSERT_EQ(run.outcome.status, 0) << run.outcome.err;
    EXPECT_EQ(run.outcome.out, "y[0] = 201\n");
    const Results results = run.results();
    constexpr double bytes = 64 << 20;
    EXPECT_EQ(counts_of(results.region("upload")), (Counts{{"copies-to-device", 2}, {"bytes-to-device", 2 * bytes}}));
    EXPECT_EQ(counts_of(results.region("saxpy", "ACTIVITY")), (Counts{{"kernel-launches", 100}}));
    EXPECT_EQ(counts_of(results.region("download")), (Counts{{"copies-to-host", 1}, {"bytes-to-host", bytes}}));
    EXPECT_EQ(results.region("saxpy", "ACTIVITY").calls, 100);
}

TEST_F(Device, GivesEachKindOfWorkToItsRegion) {
    const Profiled run({subject_, "mixed"}, cuda_environment());
    ASSERT_EQ(run.outcome.status, 0) << run.outcome.err;
    EXPECT_EQ(run.outcome.out, "outer 3\n");
    const Results results = run.results();
    const std::map<std::string, Counts> expected = {
        {"outer", {{"kernel-launches", 3}}},
        {"inner", {{"kernel-launches", 2}}},
        {"transfers",
         {{"copies-to-device", 2},
          {"bytes-to-device", 3000},
          {"copies-to-host", 1},
          {"bytes-to-host", 300},
          {"copies-on-device", 1},
          {"bytes-on-device", 4000},
          {"memsets", 1},
          {"bytes-set", 8192}}},
        {"capture", {}},
        {"graph", {{"kernel-launches", 15}, {"copies-to-device", 5}, {"bytes-to-device", 2560}}},
        {"helped", {{"kernel-launches", 7}}},
        {"left", {{"kernel-launches", 2000}}},
        {"right", {{"kernel-launches", 4000}}},
        {"side by side", {{"kernel-launches", 2}}},
    };
    for (const auto& [tag, counts] : expected) EXPECT_EQ(counts_of(results.region(tag)), counts) << tag;
    // Two kernels of 0.5 s overlap, so adding their times would give more than the region took.
    const RegionResult& overlapping = results.region("side by side");
    EXPECT_THAT(overlapping.events.at("busy-seconds"), is_between(0.499, 1.01 * overlapping.wall_s));
    EXPECT_THAT(results.notes, testing::Not(HasSubstr("not yet reported")));
    std::uint64_t threads = 0;
    for (const auto& [routine, calls] : results.calls("thread")) threads += calls;
    EXPECT_EQ(threads, 3) << results.json;
    if (results.notes.find("NVML failed") != std::string::npos) return;
    constexpr double most_watts = 2000;
    EXPECT_THAT(overlapping.events.at("energy-joules"), is_between(1, most_watts * overlapping.wall_s));
}

TEST_F(Device, KeepsWorkThatEndsAfterStopHoweverTheProgramEnds) {
    for (const std::string scene : {"exit", "early-init", "reset", "destructor", "fork", "kill"}) {
        const Profiled run({subject_, scene}, cuda_environment());
        ASSERT_EQ(run.outcome.status, scene == "kill" ? 128 + SIGKILL : 0) << scene << ": " << run.outcome.err;
        const Results results = final_results(run.directory);
        EXPECT_EQ(counts_of(results.region("late")), (Counts{{"kernel-launches", 4}})) << scene;
        EXPECT_THAT(results.region("late").events.at("busy-seconds"), is_between(0.399, results.wall_s.value()))
            << scene;
    }
}

TEST_F(Device, DoesNotWaitForAnEndlessKernelAtExit) {
    const Profiled run({subject_, "endless"}, cuda_environment());
    ASSERT_EQ(run.outcome.status, 0) << run.outcome.err;
    EXPECT_EQ(run.results().region("endless").events.at("busy-seconds"), std::nullopt) << run.outcome.err;
}

}  // namespace
}  // namespace likwid_auto::test
