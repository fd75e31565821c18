// Runs that a release stored must open in every later one, and give the outputs in expected/. See README.md here.
#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "profile/profile_file.h"
#include "tests/support/browser.h"
#include "tests/support/profiled.h"
#include "tools/collector/output/marker_output.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;

const fs::path version_1 = source("tests/golden/version-1");

void expect_golden(const std::string& name, const std::string& actual) {
    const std::string path = source("tests/golden/expected/" + name);
    if (std::getenv("UPDATE_GOLDEN") != nullptr) std::ofstream(path) << actual;
    EXPECT_EQ(read_file(path), actual) << "If the change is meant, see tests/golden/README.md";
}

/// Each command line, followed by all that it printed.
std::string transcript(const std::vector<Arguments>& option_lists, const Arguments& paths) {
    std::string text;
    for (Arguments arguments : option_lists) {
        arguments.insert(arguments.end(), paths.begin(), paths.end());
        text += "$ likwid-auto-report";
        for (const std::string& argument : arguments) text += ' ' + argument;
        arguments.insert(arguments.begin(), built("bin/likwid-auto-report"));
        const Outcome outcome = run(arguments, {}, version_1);
        text += '\n' + outcome.out + outcome.err + "status " + std::to_string(outcome.status) + "\n\n";
    }
    return text;
}

const std::vector<std::string> stored_runs{"regions", "markers", "threads",    "groups", "ranks",   "killed", "gpu",
                                           "sockets", "plain",   "constructs", "mutex",  "samples", "mpi",    "traced"};

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, FormatsForScripts) {
    const std::vector<Arguments> formats{{"--json"}, {"--csv"}, {"--csv", "--threads"}, {"--likwid"}, {"-O"}};
    expect_golden(GetParam() + ".scripts.txt", transcript(formats, {GetParam()}));
}

TEST_P(Golden, Table) {
    expect_golden(GetParam() + ".table.txt", transcript({{}, {"--full", "--threads"}}, {GetParam()}));
}

INSTANTIATE_TEST_SUITE_P(Version1, Golden, testing::ValuesIn(stored_runs), [](const auto& info) { return info.param; });

/// Each page as the browser draws it: as it opens, then with each region chosen, then with the nesting shown.
TEST(GoldenPages, AreDrawnAsBefore) {
    if (!installed("chromium")) GTEST_SKIP() << "chromium is not installed";
    Browser browser;
    for (const std::string& name : stored_runs) {
        browser.show(run({built("bin/likwid-auto-report"), "--html", "-", name}, {}, version_1).out);
        expect_golden(name + ".page.txt", browser.evaluate(R"(
            const drawn = (selector) => all(selector).map((node) => node.outerHTML + "\n").join("");
            let html = drawn("header, #warnings, #breakdown, #findings, #history:not([hidden]), #timeline p, #regions, #notes");
            for (const row of all("#table tbody tr")) {
              row.click();
              html += drawn("#detail, #samples:not([hidden]), #facets");
            }
            enter("nesting", { checked: true });
            (html + drawn("#table")).replace(/<(h2|h3|tr|div)\b/g, "\n<$1");)"));
    }
}

TEST(GoldenOptions, DiffSortAndFilter) {
    expect_golden("diff.scripts.txt", transcript({{"--json", "--diff"}}, {"markers", "groups"}));
    expect_golden("diff.table.txt", transcript({{"--diff"}, {"--fail-above", "10", "--diff"}}, {"ranks", "regions"}));
    const std::vector<Arguments> choices{{"--csv", "--sort", "imbalance"}, {"--csv", "--sort", "LOCKS"},
                                         {"--csv", "--sort", "lcoks"},     {"--csv", "--kind", "marker,program"},
                                         {"--csv", "--kind", "loop"},      {"--csv", "--top", "2"}};
    expect_golden("selection.scripts.txt", transcript(choices, {"regions", "markers"}));
}

/// Reading loses nothing, and the writers of both files still write version 1.
TEST(GoldenFiles, AreWrittenAgainByteForByte) {
    for (const char* name : {"regions", "markers", "threads", "groups", "killed"}) {
        const fs::path marker_file = version_1 / name / "run.txt";
        const fs::path profile_file = version_1 / name / "run.txt.json";
        const profile::Profile stored = profile::read_profile(profile_file);
        EXPECT_EQ(profile::to_json(stored), read_file(profile_file));
        EXPECT_EQ(collector::to_marker_file(stored, stored.groups.size(), {}), read_file(marker_file));
    }
}

TEST(GoldenFiles, ProfilesWithConstructsAreWrittenAgainByteForByte) {
    std::size_t count = 0;
    for (const auto& file : fs::directory_iterator(source("tests/corpus/profiles/gcc-idle"))) {
        EXPECT_EQ(profile::to_json(profile::read_profile(file)), read_file(file));
        ++count;
    }
    EXPECT_GE(count, 20);
}

TEST(GoldenFiles, SamplesAreWrittenAgainByteForByteAndFolded) {
    const fs::path file = version_1 / "samples/run.txt.json";
    EXPECT_EQ(profile::to_json(profile::read_profile(file)), read_file(file));
    expect_golden("folded.scripts.txt", transcript({{"--folded"}}, {"samples"}));
}

TEST(GoldenFiles, AHistoryIsWrittenAgainByteForByteAndATraceConverted) {
    const fs::path file = version_1 / "traced/run.txt.json";
    EXPECT_EQ(profile::to_json(profile::read_profile(file)), read_file(file));
    expect_golden("trace.scripts.txt", transcript({{"--trace", "-"}}, {"traced"}));
    expect_golden("scaling.scripts.txt", transcript({{"--scaling", "--json"}}, {"scaling/1.json", "scaling/2.json"}));
    expect_golden("scaling.table.txt", transcript({{"--scaling"}}, {"scaling/1.json", "scaling/2.json"}));
}

TEST(GoldenFiles, SettingsAndGroupFilesStillConfigureARun) {
    const Scratch directory;
    fs::copy(version_1 / "settings", directory.path());
    const Outcome outcome = run({built("tests/programs/solver"), "markers"}, preloaded(), directory.path());
    ASSERT_EQ(outcome.status, 0) << outcome.err;  // The settings are strict, so any key that is refused ends the run.
    const profile::Profile stored = profile::read_profile(directory / "out.txt.json");
    std::vector<std::string> metrics;
    for (const profile::Group& group : stored.groups) metrics.push_back(group.metrics.at(0).name);
    EXPECT_THAT(metrics, testing::ElementsAre("Page faults [1/s]", "Switches [1/s]", "Busy CPUs"));
    EXPECT_EQ(stored.process.pinned_to.size(), 1);
    EXPECT_EQ(read_results(directory / "out.txt").calls("marker"),
              (std::map<std::string, std::uint64_t>{{"step", 6}, {"halo", 6}}));
}

}  // namespace
}  // namespace likwid_auto::test
