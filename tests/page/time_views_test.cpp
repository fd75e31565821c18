// The history, the timeline and the page of a scaling study.
#include <sstream>

#include "tests/page/page_fixture.h"

namespace likwid_auto::test {
namespace {

TEST_F(Page, DrawsTheHistoryAndReadsOutEachStep) {
    MadeRun made;
    made.parallel("sweep", {6, 3});
    made.see_inside(13);
    made.stored.history = {{{4, 4, 1e6, {.with_main = {4}, .without_main = {}}},
                            {10, 9, 4e6, {.teams_s = 6, .with_main = {}, .without_main = {}}, {{4.5}}}},
                           4e6};
    Browser& browser = show({made});
    EXPECT_THAT(text_of("#facts"), HasSubstr("peak memory 4.00 MB, system time 0 s"));
    EXPECT_EQ(
        browser.evaluate("all('.steps .step').map((step) => [step, ...step.querySelectorAll('span')].map("
                         "(node) => node.style.width || `${node.className} ${node.style.height}`).join())"),
        Json::array({"40%,serial_s 100%,level 50%,level 25%", "60%,work_s 75%,imbalance_s 25%,level 75%,level 100%"}));
    ASSERT_TRUE(browser.tab_to("#history"));
    browser.press("ArrowRight");
    EXPECT_EQ(text_of("#history .readout"),
              "4.000 to 10.000 s: Parallel work 75.0%, Imbalance 25.0%; 1.5 CPUs busy; memory 4.00 MB");
}

TEST_F(Page, TheTimelineZoomsAndTellsItsSpans) {
    using core::Activity;
    using enum core::TraceKind;
    MadeRun made(1);
    made.marker("<b>", {0.1});
    made.parallel("sweep", {0.4, 0.4});
    made.trace(0, {{100, opened, Activity::work, 2},
                   {200, closed, Activity::work, 0},
                   {500, launched, Activity::closing, 3},
                   {500, joined, Activity::work, 3},
                   {700, state, Activity::closing, 3},
                   {900, closed, Activity::work, 0}});
    Browser& browser = show({made});
    // The classes whose colours the lane under the program's has, at some shares of the width.
    const auto colours = [&] {
        return browser.evaluate(R"(
            const canvas = all("#timeline canvas")[0];
            const classes = Object.fromEntries(all("#timeline .swatch").map((node) => [getComputedStyle(node).backgroundColor, node.classList[1]]));
            [0.15, 0.3, 0.8].map((share) => canvas.getContext("2d").getImageData(120 + share * (canvas.width - 120), 37, 1, 1).data)
                .map(([r, g, b]) => classes[`rgb(${r}, ${g}, ${b})`] ?? "none").join())");
    };
    EXPECT_EQ(colours(), "marker,none,work_s");
    EXPECT_THAT(text_of("#timeline"), HasSubstr("6 events of 1 thread; none were dropped"));
    ASSERT_TRUE(browser.tab_to("#timeline canvas"));
    browser.press("ArrowDown", 2);
    EXPECT_EQ(text_of("#timeline .readout"), "thread 0 (main): sweep (app.c:42), 400 ms, from 0.500000 s");
    browser.press("ArrowLeft");
    EXPECT_EQ(text_of("#timeline .readout"), "thread 0 (main): <b>, 100 ms, from 0.100000 s");
    browser.press("f");
    EXPECT_EQ(text_of("#timeline .range"), "120 ms from 0.090 s");
    EXPECT_EQ(colours(), "marker,marker,marker");
    browser.press("+");
    browser.press("Shift+ArrowRight");
    EXPECT_EQ(text_of("#timeline .range"), "60.0 ms from 0.135 s");
    browser.press("Enter");
    EXPECT_EQ(text_of("#detail h2"), "<b>marker");
    browser.click("#timeline button:last-child");
    EXPECT_EQ(colours(), "marker,none,work_s");
    browser.click("#timeline canvas", 0.7);
    EXPECT_EQ(text_of("#timeline .readout"), "thread 0 (main): app, 1.00 s, from 0.000000 s");
}

TEST_F(Page, TooManySpansAreMergedAndThePageSaysSo) {
    MadeRun made(6400);
    made.marker("often", {1600});
    for (std::uint64_t block = 0; block < 800; ++block) {
        std::vector<core::TraceEvent> events;
        for (std::uint64_t start = 8000 * block; start < 8000 * (block + 1); start += 4) {
            events.push_back({start, core::TraceKind::opened, core::Activity::work, 2});
            events.push_back({start + 1, core::TraceKind::closed, core::Activity::work, 0});
        }
        made.trace(0, std::move(events));
    }
    Browser& browser = show({made});
    EXPECT_LT(page_.size(), 8'000'000);
    EXPECT_THAT(text_of("#timeline"), HasSubstr("merges neighbouring spans under 1.05 ms"));
    ASSERT_TRUE(browser.tab_to("#timeline canvas"));
    browser.press("ArrowDown", 2);
    EXPECT_THAT(text_of("#timeline .readout"), HasSubstr("short spans such as often, in 28% of 25.0 ms"));
}

TEST_F(Page, AStudyIsPlottedWithEachRegionsLoss) {
    std::vector<report::Paths> runs;
    for (const std::vector<double>& work_s : {std::vector<double>{8}, {4, 4}, {4, 2, 1, 1}}) {
        MadeRun made(work_s[0]);
        made.parallel("<i>", work_s);
        made.see_inside(8);
        runs.push_back({made.save(directory_, made.stored.token + ".json")});
    }
    report::Options options;
    options.format = report::Format::html;
    std::ostringstream page;
    report::write_study(runs, options, page);
    Browser& browser = browser_at();
    browser.show(page.str());
    const Json heights = browser.evaluate(
        "all('polyline.ideal, polyline.series0').map((line) => [...line.points].map(({y}) => Math.round(y)))");
    EXPECT_EQ(heights[1], Json({heights[0][0], heights[0][1], heights[0][1]}));
    EXPECT_LT(heights[0][2], heights[0][1]);
    EXPECT_EQ(text_of("#findings .headline"), "<i> (app.c:42) loses 2.000 s: 2.000 s to imbalance.");
    EXPECT_EQ(browser.evaluate("all('#losses .stack .imbalance_s').length"), 2);
    ASSERT_TRUE(browser.tab_to("#losses select"));
    browser.press("ArrowUp");
    browser.reload();
    EXPECT_EQ(browser.evaluate("[all('#losses select')[0].selectedOptions[0].text, all('#losses .stack *').length]"),
              Json::array({"at 2 threads", 0}));
}

}  // namespace
}  // namespace likwid_auto::test
