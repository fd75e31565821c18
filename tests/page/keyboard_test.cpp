// Using the page with real key presses and clicks.
#include "tests/page/page_fixture.h"

namespace likwid_auto::test {
namespace {

MadeRun many_markers() {
    MadeRun made(100);
    for (int i = 0; i < 50; ++i) made.marker("tag" + std::to_string(i), {50.0 - i, 1}).calls = 1 + i;
    return made;
}

TEST_F(Page, TheTableIsOneStopForTabAndArrowsMoveInIt) {
    Browser& browser = show({many_markers()});
    ASSERT_TRUE(browser.tab_to("#table tbody"));
    browser.press("ArrowDown", 3);
    browser.press("ArrowUp");
    browser.press("Enter");
    EXPECT_THAT(text_of("#detail h2"), testing::StartsWith("tag2"));
    EXPECT_THAT(focused_text(), testing::StartsWith("tag2"));
    browser.press("End");
    EXPECT_THAT(focused_text(), testing::StartsWith("app"));

    browser.evaluate("addEventListener('keydown', (event) => { globalThis.cancelled = event.defaultPrevented; })");
    for (const char* key : {"Control+f", "x", "Tab"}) {
        browser.press(key);
        EXPECT_EQ(browser.evaluate("cancelled"), false) << key;
    }
    EXPECT_EQ(browser.evaluate("document.activeElement.closest('#table')"), nullptr);
    browser.press("Shift+Tab");
    EXPECT_THAT(focused_text(), testing::StartsWith("app"));
}

TEST_F(Page, TabReachesEveryViewAndTheFocusSurvivesARedraw) {
    std::vector<MadeRun> ranks = job_of(20);
    for (MadeRun& made : ranks) made.sample(&made.stored.regions.back(), {{"flux", "app"}}, 100);
    Browser& browser = show(ranks);
    ASSERT_TRUE(browser.tab_to("#ranks tbody"));
    browser.press("ArrowDown", 2);
    browser.press("Enter");
    EXPECT_THAT(text_of("#breakdown h2"), HasSubstr("in rank 2"));
    ASSERT_TRUE(browser.tab_to("#table thead"));
    browser.press("Enter");
    EXPECT_EQ(focused_text(), "Region");
    ASSERT_TRUE(browser.tab_to("#detail select"));
    browser.press("ArrowDown", 2);
    EXPECT_EQ(browser.evaluate("document.activeElement.selectedOptions[0].text"), "rank 4");
    ASSERT_TRUE(browser.tab_to(".heat"));
    browser.press("ArrowRight", 3);
    EXPECT_EQ(browser.evaluate("document.activeElement.ariaLabel"), "Heat map, at rank 7");
    EXPECT_EQ(text_of(".ticks span"), "\u25c6|\u25b2|0|4|8|12|16");
    EXPECT_EQ(browser.evaluate("all('.ticks span').slice(0, 2).map((mark) => mark.style.left)"),
              Json::array({"97.5%", "37.5%"}));
    ASSERT_TRUE(browser.tab_to(".flame"));
    browser.press("ArrowRight");
    EXPECT_THAT(text_of("#samples .readout"), testing::StartsWith("flux: ~100%"));
}

TEST_F(Page, TheAddressHoldsTheRegionTheRankAndTheFilter) {
    std::vector<MadeRun> ranks = job_of(2);
    for (MadeRun& made : ranks) made.marker("halo & #1", {1});
    Browser& browser = show(ranks);
    browser.click("#ranks tbody tr:last-child button");
    browser.click("#filter");
    browser.type("o & #");
    browser.click("#table tbody tr");
    const std::string before = text_of("main");
    EXPECT_THAT(before, testing::AllOf(HasSubstr("went in rank 1"), HasSubstr("1 of 1 rows")));
    EXPECT_THAT(text_of("#detail h2"), testing::StartsWith("halo"));
    const std::string address = browser.evaluate("location.href");
    browser.reload();
    EXPECT_EQ(text_of("main"), before);
    EXPECT_EQ(browser.evaluate("all('#filter, #rank').map((input) => input.value)"), Json::array({"1", "o & #"}));

    browser.open(address.substr(0, address.find('#')) + "#region=99&rank=x&metric=7:7&node=-1&sort=%22&process=9");
    EXPECT_THAT(text_of("#detail h2"), testing::StartsWith("sweep"));
    browser.open(address);
    EXPECT_EQ(text_of("main"), before);
}

TEST_F(Page, TheFilterTakesPatterns) {
    Browser& browser = show({many_markers()});
    const auto filtered = [&](const std::string& pattern) {
        return browser.evaluate("enter('filter', {value: " + Json(pattern).dump() + "}); names().join(' ')");
    };
    EXPECT_EQ(filtered("TAG?7"), "tag17 tag27 tag37 tag47");
    EXPECT_EQ(filtered("*g[!1-3]9"), "tag49");
    EXPECT_EQ(filtered("g49"), "tag49");
    for (const char* odd : {"tag.", "[z-a]", "(", "\\"}) EXPECT_EQ(filtered(odd), "") << odd;
}

TEST_F(Page, SortingAndChoosingBringTheResultIntoView) {
    Browser& browser = show({many_markers()}, {}, 400);
    EXPECT_EQ(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    browser.evaluate("all('#rows')[0].scrollTop = 900");
    browser.click("#table th:first-child button");
    EXPECT_EQ(browser.evaluate("[names()[0], isInView(all('#table td')[0])]"), Json::array({"app", true}));
    browser.evaluate("all('#regions')[0].scrollIntoView({block: 'end'})");
    browser.click("#table tbody tr:nth-child(2) td");
    EXPECT_EQ(browser.evaluate("[texts('#detail h2')[0], isInView(all('#detail h2')[0])]"),
              Json::array({"tag0marker", true}));
}

}  // namespace
}  // namespace likwid_auto::test
