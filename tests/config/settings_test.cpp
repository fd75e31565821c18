#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "config/plan/planner.h"
#include "config/settings/settings_reader.h"
#include "config/settings/yaml_tree.h"
#include "tests/support/command.h"

namespace likwid_auto::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

/// Each test runs in an empty working directory.
class SettingsTest : public testing::Test {
protected:
    void SetUp() override { std::filesystem::current_path(directory.path()); }
    void TearDown() override { std::filesystem::current_path("/"); }

    ReadSettings read_yaml(const std::string& text, const Variables& variables = {}) {
        directory.write("likwid-auto.yaml", text);
        return read_settings(variables);
    }

    static Planned plan_with(const Variables& variables, const std::vector<int>& allowed = {0, 1, 2, 3},
                             core::Runtimes runtimes = {.llvm = true}) {
        const Variables before = current_variables();
        const auto install = [](const Variables& wanted) {
            clearenv();
            for (const auto& [name, value] : wanted) setenv(name.c_str(), value.c_str(), 1);
        };
        install(variables);
        Planned planned = make_plan(allowed, runtimes);
        install(before);
        return planned;
    }

    test::Scratch directory;
};

constexpr const char* every_key = R"(threads: S0:0-3@S1:0
events: [FLOPS_DP, "cycles,instructions"]
output: out/%e-%r-100%%.txt
skip: 0x1f
silent: yes
debug: 2
include: sweep*, init
exclude:
  - "pair<int, int>*"
callers: 3
checkpoint: 0.5
sampling: 250
exact: true
strict: on
paused: 1
groups:
  MINE:
    description: Mine
    events: {PMC0: cycles}
    metrics:
      Rate [1/s]: PMC0/time
)";

void expect_every_key(const ReadSettings& read) {
    EXPECT_THAT(read.problems, IsEmpty());
    const Settings& settings = read.settings;
    EXPECT_EQ(settings.threads, "S0:0-3@S1:0");
    EXPECT_THAT(settings.events, ElementsAre("FLOPS_DP", "cycles,instructions"));
    EXPECT_EQ(settings.output, "out/%e-%r-100%%.txt");
    EXPECT_EQ(std::tuple(settings.skip, settings.debug, settings.callers), std::tuple(31U, 2U, 3U));
    EXPECT_THAT(settings.include, ElementsAre("sweep*", "init"));
    EXPECT_THAT(settings.exclude, ElementsAre("pair<int, int>*"));
    EXPECT_EQ(settings.checkpoint_s, 0.5);
    EXPECT_EQ(settings.sampling_hz, 250U);
    EXPECT_TRUE(settings.silent && settings.exact && settings.strict && settings.paused);
    ASSERT_EQ(settings.groups.size(), 1U);
    EXPECT_EQ(settings.groups[0].description, "Mine");
    EXPECT_THAT(settings.groups[0].events, ElementsAre(Pair("PMC0", "cycles")));
    EXPECT_THAT(settings.groups[0].metrics, ElementsAre(Pair("Rate [1/s]", "PMC0/time")));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

TEST_F(SettingsTest, YamlAsPeopleSaveIt) {
    const std::string clean = every_key;
    for (const std::string& text :
         {clean, "\xEF\xBB\xBF" + clean, "---\n" + clean + "...\n", clean + "---\n", clean.substr(0, clean.size() - 1),
          replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), replaced(clean, "\n", "\n\n"),
          replaced(clean, "\n", " \t\n"), replaced(clean, "\n", "\n\t\n"), replaced(clean, ": ", ":\t"),
          replaced(clean, "\n", "\n\t# note\n"), replaced(clean, ": ", "  :   "), replaced(clean, " ", "\xC2\xA0"),
          replaced(replaced(clean, "events", "Events"), "true", "TRUE")}) {
        SCOPED_TRACE(text);
        expect_every_key(read_yaml(text));
    }
}

TEST_F(SettingsTest, EmptyFilesAndValuesLeaveTheDefaults) {
    for (const char* text : {"", "\n", "# nothing\n", "output:\n"}) {
        const ReadSettings read = read_yaml(text);
        EXPECT_THAT(read.problems, IsEmpty());
        EXPECT_EQ(read.settings.output, "likwid-auto-%e-%h-%p.txt");
    }
}

TEST_F(SettingsTest, TheEnvironmentWins) {
    const Settings settings =
        read_yaml(
            "threads: [0, 2]\nevents: A\nskip: 1\nexact: true\n",
            {{"LIKWID_EVENTS", "B | C"}, {"LIKWID_SKIP", "10"}, {"LIKWID_SILENT", "0"}, {"LIKWID_AUTO_EXACT", "no"}})
            .settings;
    EXPECT_EQ(settings.threads, "0,2");
    EXPECT_THAT(settings.events, ElementsAre("B", "C"));
    EXPECT_EQ(settings.skip, 16U);
    EXPECT_TRUE(settings.silent);
    EXPECT_FALSE(settings.exact);
}

std::string alias_bomb() {
    std::string text = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
    for (int level = 1; level < 14; ++level) {
        const std::vector aliases(8, fmt::format("*a{}", level - 1));
        text += fmt::format("a{0}: &a{0} [{1}]\n", level, fmt::join(aliases, ", "));
    }
    return text;
}

TEST_F(SettingsTest, BadYamlGetsOneMessage) {
    const std::pair<std::string, const char*> cases[] = {
        {"\ntreads: 0\n", "likwid-auto.yaml:2: unknown key \"treads\"; did you mean threads?"},
        {"LIKWID_FILEPATH: x\n", "did you mean output?"},
        {"skip: 1\nSKIP: 2\n", ":2: skip is already set on line 1"},
        {"callers: 9\n", ":1: callers: \"9\" is not a whole number from 0 to 8"},
        {"checkpoint: nan\n", "not a number of seconds"},
        {"checkpoint: 0,5\n", "not a number of seconds"},
        {"sampling: 10001\n", "samples per second up to 10000"},
        {"sampling: -1\n", "samples per second"},
        {"exact: maybe\n", "neither true nor false"},
        {"skip: 0x10000000000000000\n", "up to 64 bits"},
        {"output: a-%x.txt\n", "\"%x\" is no placeholder; there are %e, %h, %p, %r, %j"},
        {"output: a%\n", "is no placeholder"},
        {"output: out/\n", "names no file"},
        {"output: [a, b]\n", "not a list"},
        {"output: %e.txt\n", "in quotes"},
        {"output: \"open\n", "likwid-auto.yaml:1: "},
        {"include: *sweep\n", "in quotes"},
        {"include: !init x\n", "in quotes"},
        {"threads:0-3\n", "a blank after the colon"},
        {"events:\n\t- OS\n", ":2: indented with a tab"},
        {"events: &a [*a]\n", "inside its own anchor"},
        {"skip: 1\n---\nskip: 2\n", "a second document"},
        {",", "unexpected text"},
        {"groups: [MEM]\n", "choose among them with \"events\""},
        {"groups:\n  A:\n    event: {X: y}\n", "unknown key \"event\" on line 3; did you mean events?"},
        {"groups:\n  A:\n    events: {X: y, x: z}\n", "\"x\" is repeated"},
        {std::string("skip: 1\0", 8), "a control character"},
        {"\xFF\xFEs", "UTF-16"},
        {alias_bomb(), "with aliases expanded"},
        {"events: " + std::string(10'000, '[') + std::string(10'000, ']'), "nested deeper than 16"},
        {std::string(max_yaml_bytes + 1, '#'), "too large"},
    };
    for (const auto& [text, message] : cases) {
        EXPECT_THAT(read_yaml(text).problems, ElementsAre(HasSubstr(message))) << text.substr(0, 80);
    }
}

TEST_F(SettingsTest, ABadSettingLeavesTheOthers) {
    const ReadSettings read = read_yaml("callers: x\nexact: true\n", {{"LIKWID_DEBUG", "-1"}});
    EXPECT_THAT(read.problems, ElementsAre(HasSubstr("callers"), HasSubstr("LIKWID_DEBUG: \"-1\"")));
    EXPECT_TRUE(read.settings.exact);
}

TEST_F(SettingsTest, DamagedYamlNeverThrowsAndNamesTheFile) {
    std::mt19937 random(3);
    constexpr std::string_view noise = "[]{}:,-?&*!|>'\"#%@ \t\n\r\\x0";
    for (int round = 0; round < 1000; ++round) {
        std::string text = every_key;
        for (auto edits = 1 + random() % 4; edits > 0; --edits) {
            text.replace(random() % text.size(), random() % 3, 1, noise[random() % noise.size()]);
        }
        ReadSettings read;
        apply_yaml(read, text, "f");
        ASSERT_THAT(read.problems, testing::Each(testing::MatchesRegex("f:[1-9][0-9]*: [^\n]+"))) << text;
    }
}

TEST_F(SettingsTest, MisspeltVariablesGetTheNearestName) {
    for (const auto& [name, meant] :
         {std::pair("LIKWID_AUTO_CALERS", "LIKWID_AUTO_CALLERS?"), std::pair("LIKWID_AUTO_OUTPUT", "LIKWID_FILEPATH?"),
          std::pair("LIKWID_AUTO_CONF", "LIKWID_AUTO_CONFIG?")}) {
        EXPECT_THAT(read_settings({{name, "1"}}).problems, ElementsAre(testing::EndsWith(meant)));
    }
    EXPECT_THAT(read_settings({{"LIKWID_AUTO_RUN_PID", "1"}, {"LIKWID_MODE", "1"}, {"LIKWID_MASK", "x"}}).problems,
                IsEmpty());
}

TEST_F(SettingsTest, TheNamedFileMustBeARegularOne) {
    ASSERT_EQ(mkfifo("pipe", 0600), 0);
    for (const char* name : {"pipe", "/dev/zero", ".", "missing.yaml"}) {
        EXPECT_THAT(read_settings({{"LIKWID_AUTO_CONFIG", name}}).problems,
                    ElementsAre(testing::StartsWith(fmt::format("LIKWID_AUTO_CONFIG: {}: ", name))));
    }
}

TEST_F(SettingsTest, AnotherUsersFileIsIgnoredUnlessNamed) {
    directory.write("likwid-auto.yaml", "callers: 1\n");
    if (chown("likwid-auto.yaml", geteuid() + 1, getegid()) != 0) GTEST_SKIP() << "only root can give a file away";
    const ReadSettings read = read_settings({});
    EXPECT_EQ(read.settings.callers, 0U);
    EXPECT_THAT(read.warnings, ElementsAre(HasSubstr("another user owns it")));
    EXPECT_EQ(read_settings({{"LIKWID_AUTO_CONFIG", "likwid-auto.yaml"}}).settings.callers, 1U);
}

TEST_F(SettingsTest, RankAndJob) {
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
        EXPECT_EQ(read_settings({{name, "7"}}).settings.rank, 7) << name;
    }
    EXPECT_EQ(read_settings({{"SLURM_PROCID", "1"}, {"PMIX_RANK", "5"}}).settings.rank, 5);
    EXPECT_EQ(read_settings({{"SLURM_PROCID", "0"}, {"ENVIRONMENT", "BATCH"}}).settings.rank, std::nullopt);
    EXPECT_EQ(read_settings({{"PMI_RANK", "x"}}).settings.rank, std::nullopt);
    EXPECT_EQ(read_settings({{"SLURM_JOB_ID", "42"}, {"PMIX_NAMESPACE", "n"}}).settings.job, "42");
    EXPECT_EQ(read_settings({{"PMIX_NAMESPACE", "../n"}}).settings.job, ".._n");
}

TEST_F(SettingsTest, ThePlanPinsOnlyWhenAsked) {
    EXPECT_EQ(plan_with({}).plan->cpu_count, 0U);
    const Planned planned = plan_with({{"LIKWID_THREADS", "3,1"}, {"LIKWID_SKIP", "0x2"}, {"OMP_PROC_BIND", "false"}});
    EXPECT_THAT(planned.problems, IsEmpty());
    const core::Plan& plan = *planned.plan;
    EXPECT_THAT(std::vector(plan.cpus.begin(), plan.cpus.begin() + plan.cpu_count), ElementsAre(3, 1));
    EXPECT_EQ(plan.default_team_size, 2U);
    EXPECT_EQ(plan.skip_mask, 2U);
    EXPECT_EQ(plan_with({{"LIKWID_THREADS", "3,1"}, {"OMP_NUM_THREADS", "5"}}).plan->default_team_size, 0U);
}

TEST_F(SettingsTest, ThePlanLeavesPinningToOthers) {
    const std::pair<const char*, const char*> cases[] = {
        {"OMP_PLACES", "cores"},     {"OMP_PROC_BIND", "spread"},
        {"GOMP_CPU_AFFINITY", "0"},  {"KMP_AFFINITY", "compact"},
        {"LIKWID_HWTHREADS", "3,1"}, {"LIKWID_AUTO_APPLICATION_PRELOAD", "liblikwidpin.so"}};
    for (const auto& [name, value] : cases) {
        const Planned planned = plan_with({{"LIKWID_THREADS", "3,1"}, {name, value}});
        EXPECT_EQ(planned.plan->cpu_count, 0U) << name;
        EXPECT_THAT(planned.cpus, ElementsAre(3, 1));
        EXPECT_THAT(planned.notes, testing::Contains(HasSubstr("Pinning was left to")));
    }
}

TEST_F(SettingsTest, PinningIsNotLeftToARuntimeThatWillNotPin) {
    const std::pair<Variables, core::Runtimes> cases[] = {
        {{{"OMP_PLACES", "cores"}}, {}},
        {{{"OMP_PLACES", "cores"}, {"OMP_PROC_BIND", "false"}}, {.gnu = true}},
        {{{"KMP_AFFINITY", "compact"}}, {.gnu = true}},
        {{{"KMP_AFFINITY", "compact"}}, {.gnu = true, .llvm = true}},
        {{{"KMP_AFFINITY", "verbose"}}, {.llvm = true}},
        {{{"KMP_AFFINITY", "verbose,none"}, {"OMP_PLACES", "cores"}}, {.llvm = true}}};
    for (auto [variables, runtimes] : cases) {
        variables["LIKWID_THREADS"] = "3,1";
        EXPECT_EQ(plan_with(variables, {0, 1, 2, 3}, runtimes).plan->cpu_count, 2U)
            << testing::PrintToString(variables);
    }
}

TEST_F(SettingsTest, ABadCpuListNamesItsLineAndPinsNothing) {
    directory.write("likwid-auto.yaml", "\nthreads: 9\n");
    const Planned planned = plan_with({});
    EXPECT_EQ(planned.plan->cpu_count, 0U);
    EXPECT_THAT(planned.problems, ElementsAre(HasSubstr("likwid-auto.yaml:2: threads: \"9\": CPU 9 is not among")));
}

TEST_F(SettingsTest, TheExampleFileIsValid) {
    const Planned planned =
        plan_with({{"LIKWID_AUTO_CONFIG", test::source("examples/likwid-auto.yaml")}, {"LIKWID_THREADS", "0"}});
    EXPECT_THAT(planned.problems, IsEmpty());
    ASSERT_EQ(planned.groups.size(), 2U);
    EXPECT_EQ(planned.groups[1].name, "FAULTS");
}

}  // namespace
}  // namespace likwid_auto::config
