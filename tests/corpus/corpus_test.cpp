// The rules behind findings, on stored profiles of the programs in programs/. See README.md here.
#include <gmock/gmock.h>

#include <regex>

#include "tests/report/made_run.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;

/// Each program's name, and the kind of finding that its head comment expects.
std::map<std::string, std::string> corpus() {
    std::map<std::string, std::string> expected;
    for (const fs::path& path : fs::directory_iterator(source("tests/corpus/programs"))) {
        const std::string text = read_file(path);
        std::smatch kind;
        if (std::regex_search(text, kind, std::regex("Expected finding: ([a-z-]+)"))) expected[path.stem()] = kind[1];
    }
    return expected;
}

Json stored_report(const std::string& folder, const std::string& name) {
    report::Options options;
    options.format = report::Format::json;
    std::ostringstream out;
    report::write_report({source("tests/corpus/profiles/" + folder + "/" + name + ".json")}, options, out);
    return Json::parse(out.str());
}

TEST(Corpus, OnAnIdleMachineEachFaultComesFirstAndNothingElseIsFound) {
    ASSERT_GE(corpus().size(), 20);
    for (const auto& [name, kind] : corpus()) {
        SCOPED_TRACE(name);
        const Json report = stored_report("gcc-idle", name);
        EXPECT_EQ(report["noisy"], false);
        EXPECT_EQ(report["findings"].empty() ? "none" : report["findings"][0]["kind"], kind);
        if (kind == "none") continue;
        const Json mended = stored_report("gcc-idle", name + "-mended");
        EXPECT_EQ(mended["findings"], Json::array());
        // These two runs also differ by what measuring their many calls costs, which no finding counts.
        if (kind == "short-region" || kind == "small-tasks") continue;
        const double real_s = report["wall_s"].get<double>() - mended["wall_s"].get<double>();
        EXPECT_NEAR(report["findings"][0]["saving_s"], real_s, 0.25 * real_s);
    }
}

TEST(Corpus, OnALoadedMachineRunsAreNoisyAndNoAdviceIsWrong) {
    std::size_t missed = 0;
    for (const auto& [name, kind] : corpus()) {
        SCOPED_TRACE(name);
        const Json report = stored_report("clang-loaded", name);
        EXPECT_EQ(report["noisy"], true);
        if (kind != "none") {
            EXPECT_EQ(stored_report("clang-loaded", name + "-mended")["findings"], Json::array());
        }
        if (report["findings"].empty()) {
            missed += kind == "none" ? 0U : 1U;
        } else {
            EXPECT_EQ(report["findings"][0]["kind"], kind);
        }
    }
    EXPECT_LE(missed, 1);  // Threads that other load keeps on one CPU hardly meet at a mutex.
}

TEST(Corpus, OnlyTheTwoStaticLoopsGetASchedule) {
    for (const std::string folder : {"gcc-idle", "clang-loaded"}) {
        for (const auto& [name, kind] : corpus()) {
            const bool advised = stored_report(folder, name)["findings"].dump().find("schedule(") != std::string::npos;
            EXPECT_EQ(advised, kind == "imbalance") << folder << ' ' << name;
        }
    }
}

}  // namespace
}  // namespace likwid_auto::test
