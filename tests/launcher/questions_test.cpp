// What the launcher does without starting a program.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <regex>

#include "config/machine/topology.h"
#include "tests/launcher/launcher.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;

const Environment two_sockets = {
    {"HWLOC_SYNTHETIC", "pack:2 [numa] l3:1 l2:4 l1d:1 core:1 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"}};

TEST(Questions, CpusOfAnotherMachine) {
    EXPECT_EQ(launch({"--cpus", "E:N:4"}, two_sockets).out, "0,8,1,9\n");
    const Outcome partly = launch({"--cpus=14-17"}, two_sockets);
    EXPECT_EQ(partly.out, "14,15\n");
    EXPECT_THAT(partly.err, HasSubstr("CPU 16-17"));
    EXPECT_THAT(launch({"--cpus", "0"}, {{"HWLOC_SYNTHETIC", "pack:x"}}).err, HasSubstr("HWLOC_SYNTHETIC"));
}

TEST(Questions, LongOptionsMayBeAbbreviated) {
    EXPECT_EQ(launch({"--cpu=E:N:4"}, two_sockets).out, "0,8,1,9\n");
    EXPECT_THAT(launch({"--topo"}, two_sockets).out, HasSubstr("Threads per core:  2"));
}

TEST(Questions, PlainNumbersCountInsideAMask) {
    const auto allowed = config::current_affinity();
    if (allowed.size() < 2) GTEST_SKIP() << "needs two CPUs";
    const std::string last = std::to_string(allowed.back());
    EXPECT_EQ(run({"taskset", "-c", last, built("bin/likwid-auto"), "--cpus", "0"}).out, last + "\n");
}

TEST(Questions, ABrokenSettingsFileIsNotPassedOver) {
    const Scratch directory;
    directory.write("likwid-auto.yaml", "treads: 0\n");
    for (const char* question : {"--explain", "-H", "-a", "--check"}) {
        const Outcome named = launch({"--config", "likwid-auto.yaml", "-g", "OS", question}, {}, directory.path());
        EXPECT_EQ(named.status, 2) << question;
        EXPECT_THAT(named.err, HasSubstr("likwid-auto.yaml:1: unknown key")) << question;
        const Outcome found = launch({"-g", "OS", question}, {}, directory.path());
        EXPECT_EQ(found.status, 0) << question;
        EXPECT_THAT(found.err, HasSubstr("likwid-auto.yaml:1: unknown key")) << question;
    }
    EXPECT_THAT(launch({"--config", "missing.yaml", "--explain"}).err, HasSubstr("No such file"));
}

TEST(Questions, ExplainShowsTheGroupsThatTheSettingsChoose) {
    const Scratch directory;
    const std::string file = directory.write("f.yaml", "events: MINE\ngroups: {MINE: {events: {SW0: page-faults}}}\n");
    EXPECT_THAT(launch({"--config", file, "--explain"}).out, HasSubstr("Group MINE"));
}

TEST(Questions, Topology) {
    const std::string text = launch({"--topology"}, two_sockets).out;
    for (const char* line : {"Sockets:           2\n", "Cores:             8\n", "Threads per core:  2\n",
                             "L3 cache:          16 MiB for each 8 CPUs\n", "  S1   4,12,5,13,6,14,7,15\n"}) {
        EXPECT_THAT(text, HasSubstr(line));
    }
}

TEST(Questions, ReachTheCounterCommands) {
    const std::pair<Arguments, const char*> cases[] = {
        {{"-a", "--arch", "zen4"}, "FLOPS_DP"},
        {{"-e"}, "page-faults"},
        {{"-E", "FAULTS"}, "page-faults"},
        {{"-H", "-g", "OS"}, "context-switches"},
        {{"--explain", "-g", "FLOPS_DP", "--arch", "SPR"}, "0x"},
        {{"--check"}, "perf_event"},
        {{"--version"}, "likwid-auto " LIKWID_AUTO_VERSION "\n"},
    };
    for (const auto& [arguments, expected] : cases) {
        const Outcome outcome = launch(arguments);
        EXPECT_EQ(outcome.status, 0) << arguments[0] << outcome.err;
        EXPECT_THAT(outcome.out, HasSubstr(expected));
    }
}

TEST(Questions, TheManualAndTheCompletionKnowEveryLongOption) {
    const std::string help = launch({"--help"}).out;
    const std::string manual =
        std::regex_replace(read_file(source("tools/run/likwid-auto.1")), std::regex(R"(\\-)"), "-");
    const std::string completion = read_file(source("tools/run/completion.bash"));
    const std::regex option("--[a-z]+");
    int options = 0;
    for (std::sregex_iterator found(help.begin(), help.end(), option), end; found != end; ++found, ++options) {
        EXPECT_THAT(manual, HasSubstr(found->str()));
        EXPECT_THAT(completion, HasSubstr(found->str()));
    }
    EXPECT_GE(options, 15);
}

TEST(Questions, Completion) {
    const auto complete = [](const std::string& words) {
        return run({"bash", "-c",
                    fmt::format(R"(source "$1"; COMP_WORDS=("$0" {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1));
                                   _likwid_auto "$0"; echo "${{COMPREPLY[*]}}")",
                                words),
                    built("bin/likwid-auto"), source("tools/run/completion.bash")})
            .out;
    };
    EXPECT_EQ(complete("-C S0 : 0-3 --top"), "--topology\n");
    EXPECT_EQ(complete("-g O"), "OS\n");
    EXPECT_EQ(complete("-C N"), "N\n");
    EXPECT_EQ(complete("./app --top"), "\n");
}

TEST(Questions, BadUsageGetsOneLineAndStartsNothing) {
    const std::tuple<Arguments, Environment, const char*> cases[] = {
        {{"--topolgy"}, {}, "did you mean --topology?"},
        {{"-z"}, {}, "unknown option in \"-z\""},
        {{"-C", ""}, {}, "-C is empty"},
        {{"-C", "S99:0"}, {}, "-C: \"S99:0\": there is no domain"},
        {{"-C", "N:0@N:0"}, {}, "twice"},
        {{"-c", "x,"}, {}, "-c: "},
        {{"-g", "NO_SUCH_GROUP"}, {}, "-g: "},
        {{"-s", "xyz"}, {}, "-s: \"xyz\" is not a hexadecimal mask"},
        {{"-V", "9"}, {}, "-V: "},
        {{"-o", "missing/report.csv"}, {}, "-o: cannot write in"},
        {{"-o", "."}, {}, "is a directory"},
        {{"-o", "a%q"}, {}, "-o: \"%q\" is no placeholder"},
        {{"--config", "missing.yaml"}, {}, "missing.yaml: No such file"},
        {{"--cpus", "0"}, {}, "pin with -C"},
        {{"--check", "-a"}, {}, "only one of"},
        {{"--arch", "zen4"}, {}, "--arch goes with"},
        {{"-t", "1"}, {}, "500ms"},
        {{}, {{"LIKWID_AUTO_EXCAT", "1"}}, "did you mean LIKWID_AUTO_EXACT?"},
        {{}, {{"LIKWID_THREADS", "8000"}}, "LIKWID_THREADS: \"8000\""},
        {{}, {{"LIKWID_FILEPATH", "missing/out.txt"}}, "cannot write in"},
        {{}, {{"LIKWID_FILEPATH", "/dev/null"}}, "not a regular file"},
    };
    for (auto [arguments, environment, message] : cases) {
        const Scratch directory;
        arguments.insert(arguments.end(), {"touch", "started"});
        const Outcome outcome = launch(arguments, environment, directory.path());
        EXPECT_EQ(outcome.status, 2) << message;
        EXPECT_THAT(outcome.err, testing::AllOf(testing::MatchesRegex("likwid-auto: [^\n]*\n"), HasSubstr(message)));
        EXPECT_THAT(directory.files(), testing::IsEmpty());
    }
    EXPECT_THAT(launch({}).err, HasSubstr("no command"));
    EXPECT_THAT(launch({"-g"}).err, HasSubstr("-g needs a value"));
}

}  // namespace
}  // namespace likwid_auto::test
