// Users' group files and event strings.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cstdlib>
#include <random>
#include <regex>
#include <set>

#include "config/events/event_string.h"
#include "config/groups/groups.h"
#include "support/text.h"
#include "tests/support/command.h"

namespace likwid_auto::config {
namespace {

using testing::HasSubstr;

const std::string likwid_text = R"(SHORT My stalls

EVENTSET
FIXC0 INSTR_RETIRED_ANY
# Only the edges
PMC1:EDGEDETECT r01a3

METRICS
Runtime (RDTSC) [s] time
Long stalls per instruction PMC1:EDGEDETECT/FIXC0

LONG
Free text.
METRICS is no keyword here.
)";

const std::string yaml_text = R"(description: My stalls
events:
  FIXC0: INSTR_RETIRED_ANY
  PMC1:EDGEDETECT: r01a3
define:
  EDGES: PMC1:EDGEDETECT
metrics:
  Runtime (RDTSC) [s]: time
  Long stalls per instruction: PMC1:EDGEDETECT/FIXC0
)";

const std::string stalls_summary =
    "My stalls|FIXC0=INSTR_RETIRED_ANY|PMC1:EDGEDETECT=r01a3|Runtime (RDTSC) [s]=time|"
    "Long stalls per instruction=PMC1:EDGEDETECT/FIXC0";

std::string summary_of(const profile::Group& group) {
    std::string text = group.description;
    for (const auto& event : group.events) text += fmt::format("|{}={}", event.counter, event.name);
    for (const auto& metric : group.metrics) text += fmt::format("|{}={}", metric.name, metric.formula);
    return text;
}

std::string replaced(const std::string& text, const char* pattern, const char* by) {
    return std::regex_replace(text, std::regex(pattern), by);
}

class GroupFiles : public testing::Test {
protected:
    GroupFiles() { setenv("HOME", home.path().c_str(), 1); }

    GroupDefinition load(const std::string& request, const char* architecture = "SPR") const {
        return load_group(request, find_architecture(architecture), settings);
    }

    std::string refusal(const std::string& request) const {
        try {
            return "loaded " + load(request).group.name;
        } catch (const InputError& error) {
            return error.what();
        }
    }

    test::Scratch home;
    Settings settings;
};

TEST_F(GroupFiles, LikwidsFormatAsPeopleSaveIt) {
    for (const std::string& text :
         {likwid_text, "\xEF\xBB\xBF" + likwid_text, replaced(likwid_text, "\n", "\r\n"),
          replaced(likwid_text, "\n", "\r"), replaced(likwid_text, "\n", "  \n\n\t"),
          replaced(likwid_text, "\n\n", "\n"), replaced(likwid_text, "0 I", "0\t \tI"),
          replaced(likwid_text, "EVENTSET", "EventSet"), replaced(likwid_text, "SHORT", "short")}) {
        const auto definition = load(home.write("STALLS.txt", text));
        EXPECT_EQ(summary_of(definition.group), stalls_summary) << text;
        EXPECT_EQ(definition.group.name, "STALLS");
        EXPECT_THAT(definition.help, testing::MatchesRegex("Free text.\n+METRICS is no keyword here."));
    }
}

TEST_F(GroupFiles, YamlAsPeopleSaveIt) {
    for (const std::string& text : {yaml_text, "\xEF\xBB\xBF---\n" + yaml_text, replaced(yaml_text, "\n", " \r\n\r\n"),
                                    replaced(yaml_text, "events:", "Events:")}) {
        EXPECT_EQ(summary_of(load(home.write("stalls.yml", text)).group), stalls_summary) << text;
    }
}

TEST_F(GroupFiles, AreFoundByNameInLikwidsUserFolders) {
    home.write(".likwid/groups/SPR/Stalls.txt", likwid_text);
    home.write(".likwid/groups/EVERYWHERE.yaml", yaml_text);
    home.write(".likwid/groups/SPR/BROKEN.txt", "EVENTSET\nPMC0\n");
    EXPECT_EQ(load(" stalls ").group.name, "Stalls");
    EXPECT_EQ(load("EVERYWHERE", "zen4").group.name, "EVERYWHERE");
    EXPECT_THROW(load("STALLS", "zen4"), InputError);
    const auto listing = list_groups(find_architecture("SPR"));
    const auto named = [](const GroupDefinition& definition) { return definition.group.name; };
    for (const char* name : {"Stalls", "EVERYWHERE", "OS", "MEM"}) {
        EXPECT_EQ(std::ranges::count(listing.groups, name, named), 1) << name;
    }
    EXPECT_THAT(listing.problems, testing::Contains(HasSubstr("BROKEN.txt:2: ")));
}

TEST_F(GroupFiles, AUsersGroupReplacesOrExtendsOurs) {
    home.write(".likwid/groups/CLOCK.yaml", "include: CLOCK\nmetrics: {Mine: 2*CYCLES}\n");
    EXPECT_THAT(summary_of(load("CLOCK").group), testing::AllOf(HasSubstr("|CPI="), HasSubstr("|Mine=2*CYCLES")));
    EXPECT_THAT(summary_of(load("CPI").group), testing::Not(HasSubstr("Mine")));
    settings.groups = {{"cpi", "From the settings", {{"C", "cycles"}}, {{"Twice", "2*C"}}, "likwid-auto.yaml:3"}};
    EXPECT_EQ(summary_of(load("CPI").group), "From the settings|C=cycles|Twice=2*C");
    settings.groups[0].metrics[0].second = "2*D";
    EXPECT_THAT(bad_metrics(load("CPI")),
                testing::ElementsAre(testing::ContainsRegex("likwid-auto.yaml:3.*Twice.*unknown name 'D'")));
}

TEST_F(GroupFiles, ABadMetricLeavesTheOthers) {
    const auto definition =
        load(home.write("g.txt", "EVENTSET\nPMC0 cycles\nMETRICS\nBusy FIXC1*inverseClock\nRate PMC0/time\n"));
    EXPECT_EQ(summary_of(definition.group), "|PMC0=cycles|Busy=0/0|Rate=PMC0/time");
    EXPECT_THAT(bad_metrics(definition), testing::ElementsAre(testing::ContainsRegex("Busy.*unknown name 'FIXC1'")));
    for (const std::string line : {"Rate PMC0 / time", "Rest PMC0 -time"}) {
        EXPECT_THAT(bad_metrics(load(home.write("g.txt", "EVENTSET\nPMC0 cycles\nMETRICS\n" + line))),
                    testing::ElementsAre(testing::AllOf(HasSubstr(line), HasSubstr("no blanks"))));
    }
}

TEST_F(GroupFiles, AGroupsOwnNamesWinOverThoseThatItIncludes) {
    const auto file = home.write("g.yaml", "include: CPI\nmetrics: {CPI: 1}\n");
    EXPECT_EQ(std::ranges::count(load(file).group.metrics, "CPI", &profile::Metric::name), 1);
    EXPECT_THAT(summary_of(load(file).group), HasSubstr("|CPI=1"));
}

TEST_F(GroupFiles, TopDownCountersAreSharesAsInLikwid) {
    const auto file = home.write("g.txt", "EVENTSET\nFIXC3 TOPDOWN_SLOTS\nTMA0 RETIRING\nMETRICS\nUseful 100*TMA0\n");
    EXPECT_EQ(load(file).group.metrics.at(0).formula, "100*(TMA0/FIXC3)");
}

TEST_F(GroupFiles, AnEmptyShippedGroupDoesNotHideLikwids) {
    home.write("prefix/bin/likwid-perfctr", "");
    home.write("prefix/share/likwid/perfgroups/knl/FLOPS_DP.txt", likwid_text);
    const std::string path = std::getenv("PATH");
    setenv("PATH", (home / "prefix/bin").c_str(), 1);
    EXPECT_EQ(summary_of(load("FLOPS_DP", "knl").group), stalls_summary);
    setenv("PATH", path.c_str(), 1);
}

TEST_F(GroupFiles, UnderLikwidItsColumnsWin) {
    home.write("prefix/bin/likwid-perfctr", "");
    home.write("prefix/share/likwid/perfgroups/SPR/FLOPS_DP.txt", likwid_text);
    const std::string path = std::getenv("PATH");
    setenv("PATH", (home / "prefix/bin").c_str(), 1);
    EXPECT_NE(summary_of(load("FLOPS_DP").group), stalls_summary);
    EXPECT_EQ(summary_of(load("A:PMC0").group), "|PMC0=A");
    settings.under_likwid = true;
    EXPECT_EQ(summary_of(load("FLOPS_DP").group), stalls_summary);
    EXPECT_EQ(summary_of(load("A:PMC0,B:FIXC1").group),
              "|PMC0=A|FIXC1=B|FIXC0=INSTR_RETIRED_ANY|FIXC2=CPU_CLK_UNHALTED_REF|FIXC3=TOPDOWN_SLOTS");
    EXPECT_EQ(load("A:PMC0", "CLX").group.events.size(), 4U);
    EXPECT_EQ(load("A:PMC0", "zen3").group.events.size(), 1U);
    setenv("PATH", path.c_str(), 1);
}

TEST_F(GroupFiles, ABrokenOneGetsItsFileAndCause) {
    std::string many_events = "EVENTSET\n";
    std::string doubling = "events: {D0: cycles}\ndefine:\n";
    for (int i = 0; i < 513; ++i) many_events += fmt::format("PMC{} cycles\n", i);
    for (int i = 0; i < 60; ++i) doubling += fmt::format("  D{}: D{}+D{}\n", i + 1, i, i);
    home.write(".likwid/groups/LOOP.yaml", "include: LOOP\n");
    const std::tuple<const char*, std::string, const char*> cases[] = {
        {"g.txt", "", "g.txt: the group has no events"},
        {"g.txt", "EVENTS\nPMC0 cycles\n", "g.txt:1: \"EVENTS\" is not SHORT"},
        {"g.txt", "EVENTSET\nPMC0 cycles\npmc0 branches\n", "g.txt:3: the counter \"PMC0\" is used twice"},
        {"g.txt", std::string("E\0V\0", 4), "g.txt:1: a control character"},
        {"g.txt",
         "\xFF\xFE"
         "E",
         "UTF-16"},
        {"g.txt", many_events, "g.txt:514: over 512 events"},
        {"g.txt", std::string(300'000, '\n'), "too large"},
        {"g.yaml", "- a\n", "g.yaml:1: expected the keys"},
        {"g.yaml", "events: {A: cycles}\nmetric: {}\n", "g.yaml:2: unknown key \"metric\"; did you mean metrics?"},
        {"g.yaml", "events: {A: cycles}\nevents: {B: cycles}\n", "g.yaml:2: events is given twice"},
        {"g.yaml", "events: [cycles]\n", "expected lines of COUNTER: EVENT"},
        {"g.yaml", "events: {A: }\n", "an event needs a counter and a name"},
        {"g.yaml", "include: NOTHING\n", "no group \"NOTHING\" to include"},
        {"g.yaml", "include: LOOP\n", "includes itself"},
        {"g.yaml", "variants: [{events: {A: cycles}}]\n", "a variant needs architectures"},
        {"g.yaml", doubling, "longer than 4096"},
    };
    for (const auto& [name, text, cause] : cases) EXPECT_THAT(refusal(home.write(name, text)), HasSubstr(cause));
    ASSERT_EQ(mkfifo((home / "pipe.txt").c_str(), 0600), 0);
    EXPECT_THAT(refusal(home / "pipe.txt"), HasSubstr("not a regular file"));
}

TEST_F(GroupFiles, EventStringsInEveryNotation) {
    const std::pair<const char*, const char*> cases[] = {
        {"cycles", "|PMC0=cycles"},
        {"cycels-x", "|PMC0=cycels-x"},
        {"INSTR_RETIRED_ANY", "|PMC0=INSTR_RETIRED_ANY"},
        {" cycles:u , r1a2 ,", "|PMC0=cycles:u|PMC1=r1a2"},
        {"cpu/event=0x3c,inv/k,A:B:c=2", "|PMC0=cpu/event=0x3c,inv/k|PMC1=A:B:c=2"},
        {"faults,A : pmc0 : EdgeDetect,CAS_COUNT_RD:MBOX0C0", "|PMC1=faults|pmc0:EdgeDetect=A|MBOX0C0=CAS_COUNT_RD"},
    };
    for (const auto& [text, expected] : cases) EXPECT_EQ(summary_of(load(text).group), expected);
    EXPECT_THAT(refusal("FLOPS_PD"), HasSubstr("unknown group or event \"FLOPS_PD\"; did you mean FLOPS_DP?"));
    EXPECT_THAT(refusal("cpu/event=1"), HasSubstr("a '/' is missing"));
    EXPECT_THAT(refusal("FLOPS_DP,MEM"), HasSubstr("join groups with '|'"));
    EXPECT_THAT(refusal(","), HasSubstr("no event is named"));
    EXPECT_THAT(refusal(":PMC0"), HasSubstr("names no event"));
    EXPECT_THAT(refusal(replaced(std::string(513, 'x'), "x", "cs,")), HasSubstr("at most 512 events"));
}

TEST(EventStringProperty, JoiningAndParsingKeepsEveryEventWithACounterOfItsOwn) {
    const char* names[] = {"cycles", "r1a2:k", "cpu/event=0x1,umask=2/u", "A:B:c=1", "mem_load.l3_hit", "EVENT_X"};
    std::mt19937 random(3);
    for (int round = 0; round < 500; ++round) {
        std::vector<std::string> wanted(1 + random() % 20);
        std::string text;
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            wanted[i] = names[random() % std::size(names)];
            text +=
                wanted[i] + (wanted[i] == "EVENT_X" ? fmt::format(":PMC{}", i) : "") + (random() % 2 ? "," : " ,\t");
        }
        std::vector<std::string> parsed;
        std::set<std::string> counters;
        for (const auto& event : parse_event_string(text)) {
            parsed.push_back(event.name);
            counters.insert(event.counter);
        }
        EXPECT_EQ(parsed, wanted) << text;
        EXPECT_EQ(counters.size(), wanted.size()) << text;
    }
}

TEST_F(GroupFiles, PropertyADamagedFileLoadsOrIsRefusedByName) {
    std::mt19937 random(4);
    int loaded = 0;
    for (int round = 0; round < 1500; ++round) {
        const bool yaml = round % 2 == 0;
        std::string text = yaml ? yaml_text : likwid_text;
        for (auto edits = 1 + random() % 3; edits > 0; --edits) {
            constexpr std::string_view bytes = "\n\r\t :,/()[]{}*&#-'\"0A\xff";
            text.replace(random() % text.size(), random() % 4, random() % 2, bytes[random() % bytes.size()]);
        }
        const std::string file = home.write(yaml ? "g.yaml" : "g.txt", text);
        const std::string outcome = refusal(file);
        loaded += outcome == "loaded g" ? 1 : 0;
        EXPECT_TRUE(outcome == "loaded g" || outcome.starts_with(file + ":")) << outcome;
    }
    EXPECT_THAT(loaded, testing::AllOf(testing::Gt(200), testing::Lt(1300)));
}

}  // namespace
}  // namespace likwid_auto::config
