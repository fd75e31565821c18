// GPU markers from the program to the report, with a stand-in for NVIDIA's libraries.
#include <csignal>

#include "tests/gpu/expectations.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Environment on_stand_in(Environment environment = {}) {
    environment.emplace("LD_LIBRARY_PATH", built("tests/stand-in"));
    return environment;
}

Arguments script(const std::string& text) { return {built("tests/script_subject"), text}; }

double busy_ms(const RegionResult& region) { return 1000 * region.events.at("busy-seconds").value(); }

class StandIn : public testing::Test {
protected:
    void SetUp() override {
        if (!fs::exists(built("lib/likwid-auto/cuda.so"))) GTEST_SKIP() << "CMake found no CUDA toolkit";
    }
};

TEST_F(StandIn, GivesLateWorkToTheRegionsThatLaunchedIt) {
    const Profiled run(script("init; launch kernel 0 0 5; start a; launch kernel 0 10 10; start b;"
                              "launch kernel 0 15 10; stop a; launch kernel 0 40 2 0 4; stop b; launch kernel 0 50 5;"
                              "start idle; stop idle; register unused; syncs"),
                       on_stand_in());
    EXPECT_EQ(run.outcome.out, "0 syncs\n");
    const Results results = run.results();
    EXPECT_EQ(results.calls("gpu"), (std::map<std::string, std::uint64_t>{{"a", 1}, {"b", 1}, {"idle", 1}}));
    EXPECT_EQ(counts_of(results.region("a")), (Counts{{"kernel-launches", 2}}));
    EXPECT_EQ(counts_of(results.region("b")), (Counts{{"kernel-launches", 5}}));
    EXPECT_EQ(counts_of(results.region("idle")), Counts());
    EXPECT_NEAR(busy_ms(results.region("a")), 15, 1e-9);
    EXPECT_NEAR(busy_ms(results.region("b")), 18, 1e-9);
    EXPECT_THAT(results.notes, Not(HasSubstr("not yet reported")));
}

TEST_F(StandIn, CountsEachDirectionOnItsDevice) {
    const Profiled run(script("start a; launch 1 0 0 1 5000000000; launch 3 0 1 1 7; launch batch 0 2 1 30;"
                              "launch 2 1 0 1 100; launch 8 1 1 1 200; launch peer 1 2 1 300; launch memset 1 3 1 400;"
                              "launch 9 1 4 1 500; stop a; close"),
                       on_stand_in({{"STAND_IN_FAULT", "one-counter"}}));
    const Results results = run.results();
    const auto& devices = results.region("a").threads;
    ASSERT_EQ(devices.size(), 2);
    EXPECT_EQ(counts_of(devices[0].events), (Counts{{"copies-to-device", 5}, {"bytes-to-device", 5000000037}}));
    EXPECT_EQ(counts_of(devices[1].events), (Counts{{"copies-to-host", 1},
                                                    {"bytes-to-host", 100},
                                                    {"copies-on-device", 1},
                                                    {"bytes-on-device", 200},
                                                    {"copies-to-peer", 1},
                                                    {"bytes-to-peer", 300},
                                                    {"memsets", 1},
                                                    {"bytes-set", 400}}));
    EXPECT_EQ(devices[1].events.at("energy-joules"), std::nullopt);
    EXPECT_EQ(count_occurrences(run.outcome.err, "NVML failed"), 1);
}

TEST_F(StandIn, KeepsThreadsApartButLetsUnmarkedOnesHelp) {
    const Profiled run(
        script("start main; thread; launch kernel 0 0 1; end; worker;"
               "thread; stop main; start own; launch kernel 0 1 1 0 2; stop own; launch kernel 0 3 1; end;"
               "stop main"),
        on_stand_in());
    EXPECT_EQ(run.outcome.out, "-14\n");
    const Results results = run.results();
    EXPECT_EQ(counts_of(results.region("main")), (Counts{{"kernel-launches", 1}}));
    EXPECT_EQ(counts_of(results.region("own")), (Counts{{"kernel-launches", 2}}));
    ASSERT_EQ(results.calls("thread").size(), 1) << "neither CUPTI's thread nor ours is a region";
    EXPECT_EQ(results.calls("thread").begin()->second, 2);
}

TEST_F(StandIn, AnswersTheProgram) {
    const std::string work = "start a; launch kernel 1 0 250; stop a;";
    const std::vector<std::tuple<std::string, Environment, std::string>> cases = {
        {work + "get a; syncs", {}, "2x2 1 timed 0,0 1,0.25\n1 syncs\n"},
        {work + "get b; get null", {}, "0x0 0\n0x0 0\n"},
        {work + "reset a; syncs; get a", {}, "0 syncs\n2x2 0 0,0 0,0\n"},
        {work + "reset a;" + work + "get a", {{"LIKWID_GPUS", "1"}}, "1x2 1 timed 1,0.25\n"},
        {work + "get a", {{"LIKWID_NVMON_GPUS", "1,0"}, {"LIKWID_GPUS", "0"}}, "2x2 1 timed 1,0.25 0,0\n"},
        {work + "get a", {{"LIKWID_GEVENTS", "INST:GPU0,KERNEL_LAUNCHES:GPU1"}}, "2x2 1 timed nan,0 nan,1\n"},
        {work + "switch;" + work + work + "get a",
         {{"LIKWID_NVMON_EVENTS", "activity|memsets,kernel-launches"}},
         "2x2 2 timed 0,0 0,2\n"},
        {work + "drop; get a", {}, "2x2 1 timed nan,nan nan,nan\n"},
        {work + "close; start b; launch kernel 0 0 1; drop; stop b; get a", {}, "2x2 1 timed 0,0 1,0.25\n"},
        {"start a; launch kernel 0 0 0; stop a; capture on; get a; syncs; capture off; reset a",
         {},
         "2x2 1 timed nan,nan nan,nan\n0 syncs\n"},
        {work + "get a", {{"LIKWID_AUTO_PAUSED", "1"}}, "2x2 0 0,0 0,0\n"},
        {"start null; stop a; reset a; start a; reset a; write null; write no/file",
         {},
         "-14\n-14\n-14\n-14\n-14\n-2\n"},
        {work + "fork; start a; end; get a", {}, "-19\n2x2 1 timed 0,0 1,0.25\n"},
        {"cpu c; fork;" + work + "get a; end", {}, "2x2 1 timed 0,0 1,0.25\n"},
    };
    for (const auto& [text, environment, expected] : cases) {
        const Profiled run(script(text), on_stand_in(environment));
        EXPECT_EQ(run.outcome.status, 0) << text;
        EXPECT_EQ(run.outcome.out, expected) << text << '\n' << run.outcome.err;
    }
}

TEST_F(StandIn, WritesTheTwoMarkerFilesApart) {
    for (const char* variable : {"LIKWID_NVMON_FILEPATH", "LIKWID_GPUFILEPATH"}) {
        const Profiled run(script("cpu same; start same; launch kernel 1 0 500; stop same; write copy; switch;"
                                  "start next; stop next"),
                           on_stand_in({{variable, "gpu"},
                                        {"LIKWID_FILEPATH", "cpu"},
                                        {"LIKWID_NVMON_EVENTS", "busy-seconds:GPU0,SM_CYCLES:GPU1|memsets"}}));
        const std::string row = "0 0 1 1 [0-9.e+-]+ 2 5e-01 nan \n";
        EXPECT_THAT(read_file(run.directory / "gpu"),
                    testing::MatchesRegex("1 2 2 likwid-auto=[^\n]+\n0:same-0\n1:next-1\n" + row +
                                          "1 1 0 1 [0-9.e+-]+ 1 0e\\+00 \n"));
        EXPECT_THAT(read_file(run.directory / "copy"), testing::MatchesRegex("1 1 2 [^\n]+\n0:same-0\n" + row));
        const std::string cpu_file = read_file(run.directory / "cpu");
        EXPECT_THAT(cpu_file, ContainsRegex("^1 [0-9] 1 likwid-auto="));
        EXPECT_EQ(count_occurrences(cpu_file, "same"), 1);
        EXPECT_THAT(cpu_file, Not(HasSubstr("next")));
        const Results results = run.results();
        EXPECT_EQ(results.process_count, 1);
        EXPECT_EQ(results.calls("marker").at("same"), 1);
        EXPECT_EQ(results.calls("gpu").at("same"), 1);
        EXPECT_THAT(results.notes, HasSubstr("hardware metrics are not measured"));
    }
}

TEST_F(StandIn, ExplainsABadSettingOnceAndGoesOn) {
    const std::vector<std::pair<Environment, std::string>> cases = {
        {{{"LIKWID_GPUS", "2"}}, "LIKWID_GPUS: there is no GPU 2"},
        {{{"LIKWID_NVMON_EVENTS", "FLOPS_DP"}}, "n/a: \"FLOPS_DP\""},
        {{{"LIKWID_NVMON_FILEPATH", "missing/gpu"}}, "set LIKWID_NVMON_FILEPATH"},
        {{{"STAND_IN_FAULT", "no-nvml"}}, "energy is n/a"},
        {{{"STAND_IN_FAULT", "mig"}}, "this is a MIG instance"},
    };
    for (const auto& [environment, message] : cases) {
        const Profiled run(script("start a; launch kernel 0 0 1; stop a; close"), on_stand_in(environment));
        EXPECT_EQ(count_occurrences(run.outcome.err, message), 1) << run.outcome.err;
        EXPECT_THAT(run.results().notes, HasSubstr(message));
        EXPECT_EQ(run.results().region("a").events.at("kernel-launches"), 1);
        EXPECT_THAT(run.directory.files(), testing::Contains(testing::StartsWith("likwid_gpu_")));
    }
}

TEST_F(StandIn, ShowsWorkAndEnergyWhileTheProgramRunsAndKeepsThemAfterAKill) {
    const Scratch directory;
    Command program(script("start a; launch kernel 1 0 10; stop a; hang"),
                    preloaded(on_stand_in({{"LIKWID_AUTO_CHECKPOINT", "0.05"}})), directory.path());
    const auto has_energy = [&] {
        try {
            return read_results(directory.path()).region("a").events.at("energy-joules") > 0;
        } catch (const std::runtime_error&) {
            return false;  // Nothing is written yet.
        }
    };
    for (int attempt = 0; attempt < 600 && !has_energy(); ++attempt) usleep(100'000);
    kill(program.pid(), SIGKILL);
    program.wait();
    const Results results = final_results(directory);
    EXPECT_FALSE(results.complete);
    EXPECT_EQ(counts_of(results.region("a")), (Counts{{"kernel-launches", 1}}));
    EXPECT_THAT(results.region("a").events.at("energy-joules"), testing::Optional(testing::Gt(0)));
    EXPECT_THAT(results.json, ContainsRegex("\"estimated\": *\\{[^}]*energy-joules"));
    EXPECT_THAT(results.notes, HasSubstr("not yet reported"));
}

TEST_F(StandIn, GivesUpOnEndlessWorkAtExit) {
    const Profiled run(script("start a; launch kernel 0 0 0; stop a"), on_stand_in());
    EXPECT_EQ(counts_of(run.results().region("a")), (Counts{{"kernel-launches", 1}}));
    EXPECT_EQ(run.results().region("a").events.at("busy-seconds"), std::nullopt);
    EXPECT_THAT(run.results().notes, HasSubstr("had not ended"));
}

TEST_F(StandIn, ServesFortran) {
    const Profiled run({built("tests/programs/gpu_markers_fortran")}, on_stand_in());
    EXPECT_EQ(run.results().region("solve").calls, 3);
    EXPECT_THAT(read_file(run.directory / "copy.txt"), HasSubstr("0:solve-0\n"));
}

TEST_F(StandIn, NeedsOnlyGlibc) {
    const Outcome needs = run({"ldd", built("lib/likwid-auto/cuda.so")});
    EXPECT_THAT(needs.out, HasSubstr("libc.so"));
    EXPECT_THAT(needs.out, Not(ContainsRegex("libstdc|libgcc|libfmt|libcu")));
}

void expect_refusal(const Environment& environment, const std::string& cause) {
    const Scratch directory;
    const Outcome outcome =
        run(script("init; register a; start a; cpu c; stop a; get a; write w; close"), environment, directory.path());
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "-19\n-19\n-19\n0x0 0\n-19\n");
    EXPECT_EQ(count_occurrences(outcome.err, "GPU markers are not measured"), 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    const Results results = read_results(directory.path());
    EXPECT_THAT(results.notes, HasSubstr(cause));
    EXPECT_EQ(results.region("c").calls, 1);
    EXPECT_EQ(directory.files().size(), 2);
}

TEST_F(StandIn, SaysWhyGpusCannotBeMeasured) {
    expect_refusal(on_stand_in({{"STAND_IN_FAULT", "no-gpu"}}), "CUDA finds no GPU");
    expect_refusal(on_stand_in({{"STAND_IN_FAULT", "taken"}}), "another tool");
    expect_refusal(on_stand_in({{"STAND_IN_FAULT", "old-driver"}}), "CUPTI did not start tracing");
    const Scratch libraries;
    libraries.write("libcuda.so.1", "");
    expect_refusal({{"LD_LIBRARY_PATH", libraries.path()}}, "no usable NVIDIA driver");
}

TEST(GpuMarkers, SayThatThePlugInIsMissing) {
    const Scratch installed;
    fs::create_directory(installed / "lib");
    fs::copy(built("lib/liblikwid_auto.so"), installed / "lib");
    fs::create_directory_symlink(built("libexec"), installed / "libexec");
    expect_refusal({{"LD_PRELOAD", installed / "lib/liblikwid_auto.so"}}, "plug-in is not installed");
}

TEST_F(StandIn, IsLoadedByTheFirstGpuMarkerOnly) {
    const std::string loaded = "loaded " + built("lib/likwid-auto/cuda.so") + ';';
    EXPECT_EQ(Profiled(script("cpu c;" + loaded + "init;" + loaded), on_stand_in()).outcome.out, "0\n1\n");
}

}  // namespace
}  // namespace likwid_auto::test
