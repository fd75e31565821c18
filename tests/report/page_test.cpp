// The HTML page in a real browser.
#include <gmock/gmock.h>

#include "tests/report/made_run.h"
#include "tests/support/browser.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;

class Page : public testing::Test {
protected:
    void SetUp() override {
        if (!installed("chromium")) GTEST_SKIP() << "chromium is not installed";
    }

    Json use(const std::vector<MadeRun>& runs, const std::string& steps) {
        for (const MadeRun& made : runs) made.save(directory_, "runs/" + made.stored.token);
        EXPECT_EQ(run({built("bin/likwid-auto-report"), "--html", "page.html", "runs"}, {}, directory_.path()).status,
                  0);
        const std::string page = read_file(directory_ / "page.html");
        EXPECT_THAT(page, testing::Not(testing::ContainsRegex("https?://")));
        Json seen = Json::parse(probe_page(page, steps));
        EXPECT_EQ(seen["error"], nullptr);
        return seen;
    }

    Scratch directory_;
};

TEST_F(Page, HasAFlameGraphAndTheSourceWithEachLinesShare) {
    const std::string hostile = "<img src=x onerror=alert(1)>";
    const std::string code =
        directory_.write("app.c", "#pragma omp parallel\nflux();\n" + std::string(30, '\n') + "x += y;\n");
    std::vector<MadeRun> runs(1);
    auto& team = runs[0].parallel("sweep", {9, 9}, 1);
    team.site.file = code;
    const profile::Frame call{"sweep", "app", code, 2};
    runs[0].sample(&team, {call, {"flux", "app", code, 33}}, 45);
    runs[0].sample(&team, {call, {hostile, "app"}}, 15);
    runs[0].sample(&team, {}, 40);
    runs[0].sample(&runs[0].marker("brief", {0.1}), {call}, 2);
    const Json seen = use(runs, R"(
        const boxes = () => all(".flame button").map((box) => `${box.textContent} ${box.style.left} ${box.style.width} ${box.style.top}`);
        const shared = (id) => all(`${id} pre div`).filter((line) => line.firstChild.textContent).map((line) => line.textContent);
        seen.boxes = boxes();
        seen.own = shared("#facets");
        seen.hot = shared("#samples");
        seen.images = all("img").length;
        all(".flame button")[2].click();
        seen.zoomed = boxes();
        all("#table tbody tr")[1].click();
        seen.few = texts("#samples")[0];)");
    EXPECT_EQ(seen["boxes"], Json({"sweep (app.c:1) 0% 100% 0px", "[waiting] 0% 40% 20px", "sweep 40% 60% 20px",
                                   hostile + " 40% 15% 40px", "flux 55% 45% 40px"}));
    EXPECT_EQ(seen["zoomed"], Json({"sweep (app.c:1) 0% 100% 0px", "sweep 0% 100% 20px", hostile + " 0% 25% 40px",
                                    "flux 25% 75% 40px"}));
    EXPECT_EQ(seen["own"], Json::array({"~100%2flux();"}));
    EXPECT_EQ(seen["hot"], Json::array({"~75%33x += y;"}));
    EXPECT_EQ(seen["images"], 0);
    EXPECT_THAT(seen["few"].get<std::string>(), HasSubstr("from 2 samples of workThat is too few"));
}

TEST_F(Page, ShowsEveryPartAndKeepsTagsAsText) {
    const std::string hostile = "</script><img src=x onerror=alert(1)>{{data}}";
    std::vector<MadeRun> runs{MadeRun(10, 0), MadeRun(10, 1)};
    const std::string code = directory_.write("app.c", "int a;\n#pragma omp parallel <b>\n");
    for (MadeRun& made : runs) {
        const int outer = made.marker(hostile, {9.5}).context;
        auto& region = made.parallel("sweep", {9, 3}, 2);
        region.parent = outer;
        region.site.file = code;
        made.parallel("other", {0.1}, 1).site.file = directory_.write("secret.txt", "not source code\n");
    }
    const Json seen = use(runs, R"(
        seen.names = names();
        seen.images = all("img").length;
        seen.breakdown = texts("#breakdown")[0];
        seen.findings = texts(".headline");
        seen.bars = all("#detail .bars .work_s").map((bar) => Math.round(parseFloat(bar.style.width)));
        seen.heat = all("canvas").map((canvas) => [canvas.width, canvas.height]);
        seen.source = texts("pre .here");
        seen.cpus = texts(".cpu.used");
        seen.values = texts(".values tr");
        all("#table tbody tr")[0].click();
        seen.marker = texts("#facets")[0];
        enter("nesting", {checked: true});
        enter("filter", {value: "SWEEP"});
        seen.nested = names();)");
    EXPECT_EQ(seen["names"], Json({hostile, "sweep (app.c:2)", "other (app.c:1)", "app"}));
    EXPECT_EQ(seen["images"], 0);
    EXPECT_THAT(seen["breakdown"].get<std::string>(), HasSubstr("Imbalance 30.0% 3.000 s"));
    EXPECT_THAT(seen["findings"].dump(), HasSubstr("thread 0 works 1.5x"));
    EXPECT_EQ(seen["bars"], Json({100, 33}));
    EXPECT_EQ(seen["heat"], "[[2, 2]]"_json);
    EXPECT_EQ(seen["source"], Json::array({"2#pragma omp parallel <b>"}));
    EXPECT_EQ(seen["cpus"], Json::array({"0t0 t0", "1t1 t1"}));
    EXPECT_EQ(seen["values"], Json({"CPI2", "cycles800", "instructions400"}));
    EXPECT_THAT(seen["marker"].get<std::string>(), HasSubstr("WITH ALL THREADS"));
    EXPECT_EQ(seen["nested"], Json::array({hostile, "sweep (app.c:2)"}));
    EXPECT_THAT(read_file(directory_ / "page.html"), testing::Not(HasSubstr("not source code")));
}

TEST_F(Page, SortsAndFilters10000RegionsAndDrawsFew) {
    MadeRun made;
    for (int i = 0; i < 10000; ++i) made.marker("tag" + std::to_string(i), {1.0 / (i + 1)}).calls = 1 + i;
    const Json seen = use({made}, R"(
        seen.drawn = names().length;
        const sortByCalls = () => all("th button").find((button) => button.textContent === "Calls").click();
        sortByCalls();
        seen.most = names()[0];
        sortByCalls();
        enter("filter", {value: "tag777"});
        seen.filtered = names().slice(0, 2);
        enter("filter", {value: ""});
        document.getElementById("more").click();
        seen.more = names().length;)");
    EXPECT_EQ(
        seen,
        R"({"drawn": 200, "most": "tag9999", "filtered": ["tag777", "tag7770"], "more": 400, "error": null})"_json);
}

}  // namespace
}  // namespace likwid_auto::test
