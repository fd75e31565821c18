// The page of made-up runs, in a real browser.
#pragma once

#include <gmock/gmock.h>

#include "tests/report/made_run.h"
#include "tests/support/browser.h"

namespace likwid_auto::test {

using testing::HasSubstr;
using testing::Not;

class Page : public testing::Test {
protected:
    void SetUp() override {
        if (!installed("chromium")) GTEST_SKIP() << "chromium is not installed";
    }

    static void TearDownTestSuite() { browser_.reset(); }

    /// Starting one takes longer than most tests.
    static Browser& browser_at(int width = 1280) {
        if (!browser_) browser_.emplace();
        browser_->resize(width, 800);
        return *browser_;
    }

    Browser& show(const std::vector<MadeRun>& runs, report::Options options = {}, int width = 1280) {
        options.format = report::Format::html;
        page_ = report_of(runs, options);
        EXPECT_THAT(page_, Not(testing::ContainsRegex("https?://")));
        browser_at(width).show(page_);
        return *browser_;
    }

    /// See probe_page().
    Json use(const std::vector<MadeRun>& runs, const std::string& steps) {
        return show(runs).evaluate("const seen = {};" + steps + "; seen");
    }

    std::string text_of(const std::string& selector) {
        return browser_->evaluate("texts(" + Json(selector).dump() + ").join('|')");
    }

    std::string focused_text() { return browser_->evaluate("document.activeElement.textContent"); }

    /// Ranks of one job, each with a team "sweep" of two threads.
    static std::vector<MadeRun> job_of(int size) {
        std::vector<MadeRun> ranks;
        for (int rank = 0; rank < size; ++rank) {
            MadeRun& made = ranks.emplace_back(10, rank);
            made.stored.mpi = {
                .rank = rank, .size = size, .rows = {{{"MPI_Finalize", ""}}}, .channels = {}, .open_calls = {}};
            made.parallel("sweep", {4 + 0.125 * rank, 2});
            made.see_inside(10);
        }
        return ranks;
    }

    Scratch directory_;
    std::string page_;
    static inline std::optional<Browser> browser_;
};

}  // namespace likwid_auto::test
