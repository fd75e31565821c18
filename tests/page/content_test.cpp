// What the page shows.
#include "tests/page/page_fixture.h"

namespace likwid_auto::test {
namespace {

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
        seen.bars = all("#detail .bars .stack .work_s").map((bar) => Math.round(parseFloat(bar.style.width)));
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
    EXPECT_THAT(page_, Not(HasSubstr("not source code")));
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
    EXPECT_EQ(seen, R"({"drawn": 200, "most": "tag9999", "filtered": ["tag777", "tag7770"], "more": 400})"_json);
}

TEST_F(Page, AnOpenRegionIsMarkedAndComesFirstAndItsRankIsNotTheFastest) {
    std::vector<MadeRun> ranks = job_of(3);
    for (MadeRun& made : ranks) made.parallel("stuck", {1, 1}, 50);
    ranks[1].stored.process.complete = false;
    profile::Region& stuck = ranks[1].stored.regions.back();
    stuck.open = true;
    stuck.wall_s = 0.5;
    Browser& browser = show(ranks);
    EXPECT_THAT(text_of("#table tbody tr:first-child td"), testing::StartsWith("stuck (app.c:50)open|>1.000|>10.0%"));
    EXPECT_THAT(text_of("#detail"), testing::AllOf(HasSubstr("rank 1Open in"), Not(HasSubstr("Fastest"))));
    EXPECT_EQ(browser.evaluate("all('#detail select')[0].selectedOptions[0].text"), "rank 1 (open)");
    EXPECT_THAT(text_of("#ranks tbody tr:first-child button"), testing::StartsWith("rank 1"));
    EXPECT_THAT(text_of(".heat"), HasSubstr("open (1)"));
}

TEST_F(Page, InstantiationsOfATemplateKeepWhatDiffersAndTheirLine) {
    MadeRun made;
    for (int i = 0; i < 120; ++i) {
        made.parallel("solver::detail::apply<solver::Stencil<double, solver::Layout<" + std::string(200, 'x') + ">, " +
                          std::to_string(i / 10) + ">, solver::Order<" + std::to_string(i % 10) + "> >",
                      {0.05, 0.05});
    }
    Browser& browser = show({made});
    EXPECT_EQ(browser.evaluate("new Set(names()).size"), 121);
    EXPECT_THAT(text_of("#table tbody tr:first-child td:first-child"), testing::EndsWith("(app.c:42) [0,0]"));
    EXPECT_EQ(browser.evaluate("all('#rows, #table td').filter((node) => node.scrollWidth > node.clientWidth).length"),
              0);
    browser.click("#table tbody tr:nth-child(2)");
    EXPECT_EQ(browser.evaluate("all('#detail .bars .stack').map(isInView)"), Json({true, true}));
}

TEST_F(Page, ARegionsBarHasThePartsOfTheSummary) {
    MadeRun made;
    // Nearly all of the time of an empty region is the runtime's, and its parts do not quite add up to its wall time.
    profile::Region& empty = made.parallel("empty", {0.01, 0.01});
    empty.fork_s = 2.99;
    empty.join_s = empty.team_s[core::Category::imbalance] = 2;
    empty.wall_s = 10;
    made.see_inside(20);
    const Json seen = use({made}, R"(
        const pieces = (selector) => all(`${selector} .stack > *`).map((piece) => `${piece.className} ${parseFloat(piece.style.width).toFixed(1)}`);
        [seen.row, seen.summary] = [pieces("#table tbody tr:first-child"), pieces("#breakdown")];)");
    EXPECT_EQ(seen["row"], Json::array({"work_s 0.2", "runtime_s 99.8"}));
    EXPECT_EQ(seen["row"], seen["summary"]);
}

TEST_F(Page, SaysThatItIsFiltered) {
    MadeRun made;
    made.parallel("sweep", {9, 3});
    made.marker("halo", {0.1});
    report::Options options;
    options.regions = {"halo"};
    show({made}, options);
    EXPECT_THAT(text_of("#warnings"),
                testing::AllOf(HasSubstr("filtered: it has only 1 of 3 regions"), HasSubstr("hide 1 finding")));
    EXPECT_THAT(text_of("main"), Not(HasSubstr("No findings")));
}

TEST_F(Page, ARegionUnderTwoParentsHasFiguresForEach) {
    MadeRun made;
    for (const auto& [parent, seconds] : {std::pair("first", 3.0), {"second", 1.0}}) {
        const int context = made.marker(parent, {seconds + 1}).context;
        profile::Region& team = made.parallel("sweep", {seconds, seconds / 2});
        team.parent = context;
        team.threads[0].events[0].value = 1000 * seconds;
    }
    Browser& browser = show({made});
    EXPECT_THAT(text_of("#detail .scope"), HasSubstr("The sum over its 2 places"));
    browser.click("#nesting");
    browser.evaluate("enter('metric', {value: '0:0'})");
    EXPECT_EQ(text_of("#table tbody td:last-child"), "200|3200|200|1200");
    browser.click("#table tbody tr:last-child");
    EXPECT_EQ(browser.evaluate("all('#table .chosen').map((row) => row.rowIndex)"), Json::array({4}));
    EXPECT_EQ(text_of("#detail .scope"), "Only its calls in second: 1.000 of 4.000 s.");
    EXPECT_EQ(text_of("#detail .bars tbody tr"), "01.0000|10.5000.500");
    EXPECT_EQ(text_of("#facets .events tr"), "ThreadCPIcyclesinstructions|0101000100|12200100");
}

TEST_F(Page, OddBytesReadAsInTheTerminal) {
    MadeRun made;
    made.marker("caf\xe9\nau lait", {1});
    made.parallel("sweep", {1, 1}, 1).site.file = directory_.write("app.c", "\tputs(\"\\x41\");\n");
    const std::string shown = R"(caf\xe9\x0aau lait)";
    EXPECT_THAT(report_of({made}), HasSubstr(shown));
    EXPECT_EQ(show({made}).evaluate("names()[0]"), shown);
    EXPECT_EQ(text_of("pre .here"), R"(1    puts("\x41");)");
}

TEST_F(Page, GivesTheTrueReasonForMissingSource) {
    MadeRun made;
    made.parallel("a_shrunk", {1, 1}).site.file = directory_.write("shrunk.c", "int a;\n");
    made.parallel("b_gone", {1, 1}).site.file = directory_ / "gone.c";
    made.parallel("c_bare", {1, 1}, 0).site.file.clear();
    made.parallel("d_edited", {1, 1}, 1).site.file = directory_ / "shrunk.c";
    Browser& browser = show({made});
    for (const char* reason : {"has changed since the build: it now has only 1 line. Rebuild", "not at this path",
                               "Compile with -g", "its lines may have moved. Rebuild"}) {
        EXPECT_THAT(text_of("#facets"), HasSubstr(reason));
        browser.click("#table .chosen + tr");
    }
}

}  // namespace
}  // namespace likwid_auto::test
