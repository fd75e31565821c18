// likwid-auto-report as a user runs it: paths, errors, --diff and --watch.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <thread>

#include "tests/report/made_run.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;

const std::string marker_rows = "0:solve-0\n0 0 4 3 2.000000e+00 2 1.000000e+02 4.000000e+02 \n";

class ReportCommand : public testing::Test {
protected:
    Outcome report(Arguments arguments, const Environment& environment = {}) {
        arguments.insert(arguments.begin(), built("bin/likwid-auto-report"));
        return run(arguments, environment, directory_.path());
    }

    Json json(Arguments arguments) {
        arguments.emplace_back("--json");
        return Json::parse(report(arguments).out);
    }

    /// Writes the marker file and the profile, as a process does.
    void save_both(const MadeRun& made, const std::string& name) {
        directory_.write(name, "1 1 1 likwid-auto=" + made.stored.token + '\n' + marker_rows);
        made.save(directory_, name + ".json");
    }

    Outcome diff(const MadeRun& before, const MadeRun& after, Arguments arguments) {
        arguments.insert(arguments.end(), {"--diff", before.save(directory_, "old"), after.save(directory_, "new")});
        return report(arguments);
    }

    Scratch directory_;
};

TEST_F(ReportCommand, ReadsAMarkerFileThroughItsOwnProfileOnly) {
    save_both(MadeRun(), "run.txt");
    EXPECT_EQ(each(json({"run.txt"})["regions"], "name"), Json::array({"app"}));
    MadeRun().save(directory_, "run.txt.json");
    const Json alone = json({"run.txt"});
    EXPECT_EQ(each(alone["regions"], "name"), Json::array({"solve"}));
    EXPECT_THAT(alone["notes"].dump(), HasSubstr("run.txt.json is missing or from another run"));
}

TEST_F(ReportCommand, NamesTheEventsOfLikwidsFile) {
    directory_.write("likwid.txt",
                     "\xEF\xBB\xBF"
                     "1 1 1\r\n" +
                         marker_rows);
    const Json report = json({"likwid.txt"});
    EXPECT_EQ(report["wall_s"], nullptr);
    EXPECT_EQ(report["regions"][0]["events"], R"({"event0": 100, "event1": 400})"_json);
    EXPECT_EQ(report["regions"][0]["threads"][0]["cpu"], 4);
    EXPECT_EQ(json({"-g", "A:PMC0,B:PMC1", "likwid.txt"})["regions"][0]["events"], R"({"A": 100, "B": 400})"_json);
}

TEST_F(ReportCommand, AMarkerFileHasTheColumnsOfTheReleaseThatWroteIt) {
    const auto flops = [&](const std::string& token) {
        directory_.write("run.txt", "1 1 1 likwid-auto=" + token + "\n0:solve-0\n0 0 4 1 1 7 1 1 1 1e6 0 0 0\n");
        return json({"--arch", "CLX", "-g", "FLOPS_DP", "run.txt"})["regions"][0]["metrics"]["DP [MFLOP/s]"];
    };
    EXPECT_EQ(flops("abc"), 1) << "the first release had the scalar instructions first";
    EXPECT_EQ(flops("abc-2"), 2) << "and LIKWID has those of 128 bits there";
}

TEST_F(ReportCommand, CountsEachProcessOfADirectoryOnce) {
    const MadeRun first(1, 0);
    save_both(first, "out/a.txt");
    save_both(MadeRun(1, 1), "out/b.txt");
    first.save(directory_, "out/copy.json");
    MadeRun().save(directory_, "out/.a.txt.json.tmp");
    directory_.write("out/gpu.txt", "1 1 1 likwid-auto=" + first.stored.token + '\n' + marker_rows);
    directory_.write("out/a.txt.rescue", "1 1 1\n" + marker_rows);
    directory_.write("out/matrix.txt", "1 2 3\n4 5 6\n");
    directory_.write("out/report.json", report({"--json", "out/a.txt"}).out);
    ASSERT_EQ(mkfifo((directory_ / "out/pipe").c_str(), 0600), 0);
    EXPECT_EQ(each(json({"out", "out/b.txt", "out/b.txt.json"})["processes"], "rank"), Json({0, 1}));
}

TEST_F(ReportCommand, BadInputGetsOneMessageAndStatus2) {
    save_both(MadeRun(), "run.txt");
    save_both(MadeRun(), "cut.txt");
    std::filesystem::resize_file(directory_ / "cut.txt.json", 200);
    directory_.write("likwid.txt", "1 1 1\n" + marker_rows);
    directory_.write("empty/notes.md", "");
    ASSERT_EQ(mkfifo((directory_ / "pipe").c_str(), 0600), 0);
    const std::vector<std::pair<Arguments, const char*>> cases = {
        {{}, "give a marker file"},
        {{"missing"}, "missing: No such file"},
        {{"empty"}, "no marker file or profile"},
        {{"empty/notes.md"}, "the file is empty"},
        {{"pipe"}, "not a regular file"},
        {{"/dev/zero"}, "not a regular file"},
        {{"run.txt", "cut.txt"}, "cut.txt.json: the profile is truncated"},
        {{"--frobnicate", "run.txt"}, "--frobnicate"},
        {{"--json", "--csv", "run.txt"}, "only one of"},
        {{"--sort", "imbalence", "run.txt"}, "the nearest is 'imbalance'"},
        {{"--metric", "cylces", "run.txt"}, "the nearest is 'cycles'"},
        {{"--rank", "x", "run.txt"}, "no rank"},
        {{"--rank", "7", "run.txt"}, "no process has"},
        {{"--top", "-1", "run.txt"}, "--top"},
        {{"--diff", "run.txt"}, "two paths"},
        {{"--fail-above", "5", "run.txt"}, "--diff"},
        {{"--diff", "run.txt", "run.txt", "--fail-above", "nan"}, "percentage"},
        {{"--html", "likwid.txt", "run.txt"}, "is a result"},
        {{"--html", "no/page.html", "run.txt"}, "No such file"},
        {{"-g", "OS", "likwid.txt"}, "has 2 events, but group OS has 3"},
    };
    for (const auto& [arguments, cause] : cases) {
        const Outcome outcome = report(arguments);
        EXPECT_EQ(std::pair(outcome.status, outcome.out), std::pair(2, std::string())) << cause;
        EXPECT_THAT(outcome.err,
                    testing::AllOf(HasSubstr(cause), testing::MatchesRegex("likwid-auto-report: [^\n]*\n")));
    }
}

TEST_F(ReportCommand, ColourIsForTerminals) {
    if (!installed("script")) GTEST_SKIP() << "script (util-linux) is not installed";
    const std::string path = MadeRun().save(directory_, "run.json");
    const Environment command{{"REPORT", built("bin/likwid-auto-report")}, {"FILE", path}, {"SHELL", "/bin/sh"}};
    const auto on_terminal = [&](const std::string& prefix) {
        return run({"script", "-qec", prefix + R"("$REPORT" "$FILE")", "/dev/null"}, command).out;
    };
    EXPECT_THAT(on_terminal(""), HasSubstr("\033[1mapp: "));
    EXPECT_THAT(on_terminal("NO_COLOR=1 "), testing::StartsWith("app: "));
    EXPECT_THAT(report({path}).out, testing::StartsWith("app: "));
}

TEST_F(ReportCommand, ManPageAndCompletionHaveEveryOption) {
    const Outcome completed =
        run({"bash", "-c",
             R"(. "$0"; COMP_WORDS=("$1" --); COMP_CWORD=1; _likwid_auto_report "$1"; echo "${COMPREPLY[@]}")",
             source("tools/report/completion.bash"), built("bin/likwid-auto-report")});
    EXPECT_THAT(completed.out, testing::AllOf(HasSubstr("--fail-above"), HasSubstr("--region")));
    std::string manual = read_file(source("tools/report/likwid-auto-report.1"));
    std::erase(manual, '\\');
    std::istringstream options(completed.out);
    for (std::string option; options >> option;) EXPECT_THAT(manual, HasSubstr(option));
}

TEST_F(ReportCommand, CompletionOffersTheSortKeysAndKinds) {
    const auto after = [](const std::string& option) {
        return run({"bash", "-c",
                    R"(. "$0"; COMP_WORDS=("$1" "$2" ""); COMP_CWORD=2; _likwid_auto_report "$1"; echo "${COMPREPLY[@]}")",
                    source("tools/report/completion.bash"), built("bin/likwid-auto-report"), option})
            .out;
    };
    EXPECT_EQ(after("--sort"), "time calls imbalance locks blocked mpi overhead spread name\n");
    EXPECT_EQ(after("--kind"), "parallel marker thread gpu kernel program\n");
}

TEST_F(ReportCommand, DiffMatchesRegionsWhoseLinesMoved) {
    MadeRun before;
    before.parallel("step", {1, 1}, 10).calls = 7;
    before.parallel("step", {4, 4}, 20);
    before.parallel("gone", {0.5, 0.5}, 30);
    MadeRun after;
    after.parallel("step", {0.25, 0.25}, 10).calls = 5000;
    after.parallel("step", {1, 1}, 20).calls = 7;
    after.parallel("step", {2, 2}, 30).threads[0].events[0] = {100.0};
    const Json regions = Json::parse(diff(before, after, {"--json"}).out)["regions"];
    EXPECT_EQ(each(regions, "name"),
              Json({"step (app.c:30)", "gone (app.c:30)", "step (app.c:10)", "step (app.c:20)", "app"}));
    EXPECT_EQ(each(regions, "old_name"),
              Json({"step (app.c:20)", "gone (app.c:30)", nullptr, "step (app.c:10)", "app"}));
    EXPECT_EQ(each(regions, "status"), Json({"matched", "vanished", "new", "matched", "matched"}));
    const std::string table = diff(before, after, {}).out;
    EXPECT_THAT(table, testing::ContainsRegex("app.c:30. +4.000 +2.000 +-2.000 +-50.0 "));
    EXPECT_THAT(table, testing::ContainsRegex("\n  CPI +2 +1.500 +-25.0\n"));
}

TEST_F(ReportCommand, TheGateTripsOnlyOnLargeRegressions) {
    struct Case {
        double old_s, new_s, new_wall_s;
        const char* new_function;
        int status;
    };
    for (const auto& [old_s, new_s, new_wall_s, new_function, status] :
         std::vector<Case>{{4, 5, 10, "sweep", 1},        // 25% slower.
                           {8, 8.7, 10.7, "sweep", 0},    // Under the limit.
                           {0.1, 0.5, 10.4, "sweep", 0},  // Five times slower, but under 5% of the run.
                           {4, 1, 7, "sweep", 0},
                           {4, 4, 10, "renamed", 0},
                           {4, 4, 12, "sweep", 1}}) {  // The serial part grew.
        MadeRun before;
        before.parallel("sweep", {old_s});
        MadeRun after(new_wall_s);
        after.parallel(new_function, {new_s}, 50);
        const Outcome outcome = diff(before, after, {"--fail-above", "10%"});
        EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
        EXPECT_EQ(diff(before, after, {}).status, 0);
    }
    MadeRun crashed(1);
    crashed.stored.process.complete = false;
    EXPECT_EQ(diff(MadeRun(), crashed, {"--fail-above", "10"}).status, 2);
}

// The two profiles are of real runs of programs/faults.c, before and after its loop was balanced.
TEST_F(ReportCommand, BalancingSavesWhatWasPredicted) {
    const std::string before = source("tests/report/samples/static-schedule.json");
    const std::string after = source("tests/report/samples/dynamic-schedule.json");
    const Json findings = json({before}).at("findings");
    ASSERT_EQ(each(findings, "kind"), Json::array({"imbalance"}));
    EXPECT_THAT(findings[0].at("text").get<std::string>(),
                testing::StartsWith("sweep (faults.c:8): thread 0 works 1.8x"));
    // These profiles do not say that the region is a loop, so no schedule can be advised.
    EXPECT_THAT(findings[0].at("next_step").get<std::string>(), HasSubstr("The cause is not known"));
    EXPECT_EQ(json({after}).at("findings"), Json::array());

    const Json diff = json({"--diff", before, after, "--fail-above", "10"});
    const Json& sweep = diff.at("regions").at(0);
    EXPECT_EQ(sweep.at("name"), "sweep (faults.c:10)");
    const double predicted_s = findings[0].at("saving_s");
    EXPECT_NEAR(sweep.at("old_wall_s").get<double>() - sweep.at("new_wall_s").get<double>(), predicted_s,
                0.05 * predicted_s);
    EXPECT_EQ(diff.at("regression"), false);
    EXPECT_EQ(json({"--diff", after, before, "--fail-above", "10"}).at("regression"), true);
}

TEST_F(ReportCommand, WatchFollowsCheckpointsToTheEnd) {
    Command watcher({built("bin/likwid-auto-report"), "--watch", "--interval", "0.01", "run.json"}, {},
                    directory_.path());
    MadeRun job;
    for (const int wall_s : {1, 2, 3}) {
        job.stored.process.wall_s = wall_s;
        job.stored.process.complete = wall_s == 3;
        job.stored.process.running = wall_s < 3;
        std::filesystem::rename(job.save(directory_, ".new"), directory_ / "run.json");
        const std::string heading = "app: " + std::to_string(wall_s) + ".000 s";
        for (int tries = 0; tries < 6000 && watcher.out().find(heading) == std::string::npos; ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }
    const Outcome outcome = watcher.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, testing::ContainsRegex("app: 1.000 s[^\n]*still running.*app: 2.000 s.*app: 3.000 s"));
}

}  // namespace
}  // namespace likwid_auto::test
