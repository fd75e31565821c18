// Each sample goes to the right region, activity and function. The subjects use CPU time, which load does not change.
#include <thread>

#include "tests/sampling/sampled_run.h"

namespace likwid_auto::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class HotSpots : public OnRuntime {
protected:
    void SetUp() override { SKIP_WITHOUT_PERF_EVENT(); }
    static SampledRun sampled(const std::string& scenario, const Environment& environment = {}) {
        return SampledRun({program("shares"), scenario}, environment);
    }
    static int line(const std::string& mark) { return sampled_line("shares.c", "/* " + mark + " */"); }
};

void expect_known_shares(const Json& region, const std::string& prefix) {
    EXPECT_GT(region.at("samples"), 500);
    EXPECT_EQ(region.at("hot").at(0).at("function"), prefix + "large");
    EXPECT_NEAR(share_in(region, prefix + "large"), 0.6, 0.05);
    EXPECT_NEAR(share_in(region, prefix + "medium"), 0.3, 0.05);
    EXPECT_NEAR(share_in(region, prefix + "small"), 0.1, 0.05);
}

TEST_P(HotSpots, KnownSharesAreMetWithinFivePoints) {
    const SampledRun run = sampled("mixture");
    const Json region = region_in(run.json, "mixture");
    expect_known_shares(region, "");
    EXPECT_NEAR(seconds_in(region, "sampled_s"), 4.05, 0.4);
    const Json& top = region.at("hot").at(0);
    EXPECT_EQ(top.at("module"), "shares_" + GetParam());
    EXPECT_THAT(top.at("lines").at(0).at("file").get<std::string>(), testing::EndsWith("programs/shares.c"));
    EXPECT_EQ(top.at("lines").at(0).at("line"), line("large"));
    EXPECT_THAT(run.report({}), ContainsRegex("Hot spots .estimates, [0-9]+ samples[^\n]*\nlarge +~[56][0-9] "));
    EXPECT_THAT(run.report({"--folded"}), ContainsRegex(";mixture \\(shares.c:[0-9]+\\);mixture;large [0-9]+\n"));
}

TEST(HotSpotsInFortran, KnownSharesAreMetWithinFivePoints) {
    SKIP_WITHOUT_PERF_EVENT();
    const SampledRun run({subject("shares_fortran")});
    const Json region = region_in(run.json, "MAIN__");
    expect_known_shares(region, "shares::");
    EXPECT_NEAR(region.at("hot").at(0).at("lines").at(0).at("line"), sampled_line("shares.f90", "! large"), 1);
}

TEST_P(HotSpots, NoSampleGoesToARegionThatNeverRanItsCode) {
    const SampledRun run = sampled("alternating", {{"LIKWID_AUTO_SAMPLING", "4000"}, {"OMP_WAIT_POLICY", "passive"}});
    const std::map<std::string, Json> owners{{"large", region_in(run.json, "left")},
                                             {"medium", region_in(run.json, "right")},
                                             {"small", run.json.at("serial")}};
    for (const auto& [own, holder] : owners) {
        for (const std::string function : {"large", "medium", "small"})
            EXPECT_EQ(share_in(holder, function) > 0, function == own) << function << " in the place of " << own;
    }
}

TEST_P(HotSpots, SpinningIsWaitingAndTheSlowThreadsFunctionIsNamed) {
    const SampledRun run = sampled("uneven", {{"OMP_WAIT_POLICY", "active"}});
    const Json region = region_in(run.json, "uneven");
    EXPECT_GT(share_in(region, "large") + share_in(region, "small"), 0.9);
    if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "threads do not spin for long on one CPU";
    // LLVM's runtime gives its CPU away while it spins, if anything else wants it.
    if (GetParam() == "gcc" || !run.json.at("noisy")) {
        EXPECT_GT(region.at("waiting_samples"), 20);
        EXPECT_THAT(run.report({}), HasSubstr("[waiting, on a CPU]"));
    }
    const Json finding = finding_in(run.json, "imbalance");
    if (finding.is_null() && run.json.at("noisy")) GTEST_SKIP() << "other load hid the imbalance";
    if (run.json.at("noisy")) return;
    EXPECT_THAT(finding.at("evidence").get<std::string>(),
                HasSubstr("of its extra time in large (shares.c:" + std::to_string(line("large")) + ")"));
}

TEST_P(HotSpots, SpinningForALockIsNoHotSpot) {
    const SampledRun run = sampled("queueing", {{"OMP_WAIT_POLICY", "active"}});
    const Json region = region_in(run.json, "queueing");
    EXPECT_GT(share_in(region, "large"), 0.95);
    EXPECT_GT(whole_share_in(region, "large"), 0.7);
}

TEST_P(HotSpots, AStretchIsNamedByItsHottestLine) {
    const SampledRun run = sampled("stretches", passive());
    const std::vector<Json> stretches = constructs_of(region_in(run.json, "stretches"), "stretch");
    std::vector<std::string> names;
    for (const Json& stretch : stretches) {
        if (!stretch.at("near")) names.push_back(stretch.at("name"));
    }
    const auto at = [](const std::string& mark) { return "shares.c:" + std::to_string(line(mark)); };
    EXPECT_THAT(names, testing::IsSupersetOf({"stretch at " + at("first stretch") + ", in large (" + at("large") + ")",
                                              "stretch at " + at("second stretch")}));
}

TEST_P(HotSpots, CodeBeforeTheFirstRegionIsShownUnderTheLineThatCallsTheLibrary) {
    const SampledRun run = sampled("serial_first");
    const Json& top = run.json.at("serial").at("hot").at(0);
    EXPECT_THAT(top.at("module").get<std::string>(), testing::StartsWith("libm"));
    EXPECT_NEAR(seconds_in(run.json.at("serial"), "sampled_s"), 0.5, 0.1);
    if (top.at("lines").empty() && test::run({"sh", "-c", "test $(ulimit -l) -lt 1024"}).status == 0)
        GTEST_SKIP() << "with so little locked memory, the first samples have no stacks";
    EXPECT_EQ(top.at("lines").at(0).at("line"), line("calls sin"));
    EXPECT_EQ(top.at("lines").at(0).at("call"), true);
    EXPECT_EQ(top.at("caller"), "waves");
    const Json finding = finding_in(run.json, "serial");
    EXPECT_EQ(finding.at("line"), line("calls sin"));
    EXPECT_THAT(finding.at("next_step").get<std::string>(), HasSubstr("called by waves (shares.c:"));
}

TEST_P(HotSpots, TheSerialFindingNamesTheFunctionAndTheLine) {
    const SampledRun run = sampled("serial_between", passive());
    const Json& gap = run.json.at("serial").at("gaps").at(0);
    EXPECT_EQ(gap.at("after"), region_in(run.json, "left").at("id"));
    EXPECT_GT(share_in(gap, "host"), 0.9);
    const Json& hottest = gap.at("hot").at(0).at("lines").at(0);
    EXPECT_EQ(hottest.at("function"), "inlined");
    EXPECT_EQ(hottest.at("inlined"), true);
    const Json finding = finding_in(run.json, "serial");
    EXPECT_EQ(finding.at("line"), line("inlined"));
    EXPECT_THAT(finding.dump(),
                HasSubstr("inlined (shares.c:" + std::to_string(line("inlined")) + "), inlined in host"));
    EXPECT_THAT(finding.dump(), Not(HasSubstr("marker")));
}

INSTANTIATE_TEST_SUITE_P(Compilers, HotSpots, testing::Values("gcc", "clang"), runtime_name);

class Sampling : public testing::Test {
protected:
    void SetUp() override { SKIP_WITHOUT_PERF_EVENT(); }
    static Arguments scenario(const std::string& name) { return {subject("shares_gcc"), name}; }
};

TEST_F(Sampling, AMarkerHasItsInnerMarkersButNotTheThreadsThatItCreates) {
    const SampledRun run(scenario("markers_and_threads"));
    EXPECT_NEAR(share_in(region_in(run.json, "outer"), "large"), 0.5, 0.08);
    EXPECT_NEAR(share_in(region_in(run.json, "outer"), "small"), 0.5, 0.08);
    EXPECT_EQ(share_in(region_in(run.json, "outer"), "medium"), 0);
    EXPECT_GT(share_in(region_in(run.json, "inner"), "small"), 0.9);
    EXPECT_GT(share_in(region_in(run.json, "worker"), "medium"), 0.9);
    EXPECT_NEAR(share_in(region_in(run.json, "shares_gcc"), "medium"), 0.33, 0.08);
}

TEST_F(Sampling, AnExcludedRegionsSamplesGoToWhatEnclosesIt) {
    const SampledRun run(scenario("markers_and_threads"), {{"LIKWID_AUTO_EXCLUDE", "inner"}});
    EXPECT_NEAR(share_in(region_in(run.json, "outer"), "small"), 0.5, 0.08);
}

TEST_F(Sampling, ThreadsTooBriefForASampleDoNotInflateTheOtherShares) {
    const Json all = SampledRun(scenario("brief_threads")).json.at("sampling");
    EXPECT_NEAR(share_in(all, "[not sampled]") + share_in(all, "medium"), 0.5, 0.15);
    EXPECT_LT(share_in(all, "large"), 0.6);
}

TEST_F(Sampling, SystemTimeIsARowOfItsOwnAndSleepIsNone) {
    const SampledRun run(scenario("in_kernel"));
    const Json reading = region_in(run.json, "reading");
    EXPECT_GT(whole_share_in(reading, "[system time]"), 0.9);
    EXPECT_NEAR(seconds_in(reading, "sampled_s"), 0.5, 0.1);
    EXPECT_LT(region_in(run.json, "sleeping").at("samples"), 4);
    EXPECT_TRUE(region_in(run.json, "sleeping").at("hot").empty());
}

TEST_F(Sampling, ATruncatedStackIsMarked) {
    EXPECT_THAT(SampledRun(scenario("deep_stack")).report({"--folded"}),
                HasSubstr("shares_gcc;deep;[truncated];large_frame;small "));
}

TEST_F(Sampling, UnderTheLauncherAProgramWithoutARegionHasHotSpots) {
    const SampledRun run(scenario("no_region"), {{"LIKWID_FILEPATH", "kept"}}, SampledRun::launcher);
    EXPECT_GT(share_in(region_in(run.json, "shares_gcc"), "large"), 0.9);
    EXPECT_GT(share_in(run.json.at("serial"), "large"), 0.9);
    EXPECT_THAT(run.outcome.err, HasSubstr("no region was seen"));
    const std::string kept = run.directory / "kept";
    EXPECT_THAT(test::run({built("bin/likwid-auto-report"), "--folded", kept}).out, HasSubstr(";no_region;large "));
}

TEST_F(Sampling, ABusyScriptAroundAProgramWithRegionsStillLeavesNoFile) {
    const std::string script =
        "i=0; while [ $i -lt 300000 ]; do i=$((i + 1)); done; " + subject("shares_gcc") + " deep_stack; true";
    EXPECT_EQ(SampledRun({"sh", "-c", script}, {{"LIKWID_FILEPATH", "kept"}}, SampledRun::launcher)
                  .json.at("processes")
                  .size(),
              1U);
}

TEST_F(Sampling, SamplesSurviveAKill) {
    const SampledRun run(scenario("killed"), passive({{"LIKWID_AUTO_CHECKPOINT", "0"}}), SampledRun::launcher);
    EXPECT_EQ(run.json.at("complete"), false);
    EXPECT_GT(share_in(region_in(run.json, "killed"), "large"), 0.9);
    EXPECT_NEAR(seconds_in(region_in(run.json, "killed"), "sampled_s"), 0.8, 0.15);
}

TEST_F(Sampling, WaitingForACpuBeforeTheFirstRegionIsNoSleep) {
    const SampledRun run(scenario("crowded_first"), passive());
    const Json main_thread = region_in(run.json, "shares_gcc").at("threads").at(0);
    if (!std::filesystem::exists("/proc/self/schedstat"))
        GTEST_SKIP() << "this kernel does not say for how long a thread was preempted";
    EXPECT_GT(seconds_in(main_thread, "preempted_s"), 0.5);
    const Json finding = finding_in(run.json, "serial");
    EXPECT_THAT(finding.dump(), Not(HasSubstr("asleep")));
    EXPECT_THAT(finding.at("next_step").get<std::string>(), HasSubstr("Parallelise the work in"));
}

TEST_F(Sampling, ItCanBeTurnedOff) {
    const SampledRun run(scenario("serial_first"), {{"LIKWID_AUTO_SAMPLING", "0"}});
    EXPECT_EQ(run.json.at("sampling"), nullptr);
    EXPECT_EQ(region_in(run.json, "left").at("samples"), nullptr);
    EXPECT_EQ(run.json.at("serial").at("hot"), Json::array());
    EXPECT_THAT(finding_in(run.json, "serial").at("next_step").get<std::string>(), HasSubstr("before shares.c:"));
}

TEST_F(Sampling, AGivenRateIsKept) {
    const SampledRun run(scenario("deep_stack"), {{"LIKWID_AUTO_SAMPLING", "1000"}});
    const Json region = region_in(run.json, "deep");
    EXPECT_NEAR(region.at("samples"), 300, 60);
    EXPECT_NEAR(seconds_in(region, "sampled_s"), region.at("samples").get<double>() / 1000, 1e-4);
}

}  // namespace
}  // namespace likwid_auto::test
