// likwid-auto --scale, as a user runs it.
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/command.h"

namespace likwid_auto::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

Outcome launch_in(const Scratch& directory, Arguments arguments) {
    arguments.insert(arguments.begin(), built("bin/likwid-auto"));
    return run(arguments, {{"OMP_WAIT_POLICY", "passive"}}, directory.path());
}

TEST(Scale, TakesTurnsShowsItsProgressAndKeepsTheRuns) {
    const Scratch directory;
    const Outcome outcome = launch_in(directory, {"--scale", "1,2", "--repeat", "2", "-o", "study.json",
                                                  built("tests/programs/phases_gcc"), "amdahl"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "1 threads\n2 threads\n1 threads\n2 threads\n");
    EXPECT_THAT(outcome.err,
                testing::AllOf(HasSubstr("run 2 of 4: 2 threads\n"), HasSubstr("run 3 of 4: 1 thread, about"),
                               HasSubstr("likwid-auto-report --scaling likwid-auto-scaling-1/*")));
    const Json study = Json::parse(read_file(directory / "study.json"));
    EXPECT_EQ(study.at("runs").at(1).at("threads"), 2);
    EXPECT_EQ(study.at("runs").at(1).at("repeats"), 2);
    EXPECT_EQ(study.at("regions").size(), 4);
    // Each sleeps 0.1 s on one thread, of which a second thread would ideally take half.
    const Json& lost = study.at("regions").back().at("lost");
    EXPECT_GE(lost.at("serial_s").at(1), 0.045);
    EXPECT_GE(lost.at("imbalance_s").at(1), 0.025);
    const Outcome again =
        run({"sh", "-c", R"("$0" --scaling --json likwid-auto-scaling-1/*)", built("bin/likwid-auto-report")}, {},
            directory.path());
    EXPECT_EQ(Json::parse(again.out), study);
}

TEST(Scale, EachRunGetsItsCountTheSameInputAndTheSameSignals) {
    const Scratch directory;
    directory.write("input", "text\n");
    const std::string script = R"(echo {threads}; cat; exec grep -E '^Sig(Blk|Ign)' /proc/self/status)";
    const Outcome outcome =
        run({"sh", "-c", R"("$0" --scale 3,1 -o study.json sh -c "$1" <input)", built("bin/likwid-auto"), script}, {},
            directory.path());
    const std::string signals = run({"grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"}).out;
    EXPECT_EQ(outcome.out, "3\ntext\n" + signals + "1\ntext\n" + signals) << outcome.err;
    EXPECT_THAT(read_file(directory / "study.json"), HasSubstr("Asked for 3 threads, the program worked with 1"));
}

TEST(Scale, StopsAtAFailureOrAnInterruption) {
    const Scratch directory;
    const Outcome failed =
        launch_in(directory, {"--scale", "1,2,3", "sh", "-c", "echo {threads}; exit $(({threads} - 1))"});
    EXPECT_EQ(failed.status, 1);
    EXPECT_EQ(failed.out, "1\n2\n");
    EXPECT_THAT(failed.err, HasSubstr("the study stops, since the command ended with status 1"));
    // The signal comes from another process, and the command survives it.
    const Outcome stopped =
        launch_in(directory, {"--scale", "1,2", "sh", "-c", "trap '' TERM; (kill $PPID); echo {threads}"});
    EXPECT_EQ(stopped.status, 128 + SIGTERM);
    EXPECT_EQ(stopped.out, "1\n");
}

TEST(Scale, BadUsageIsRefusedBeforeAnythingRuns) {
    const std::vector<std::pair<Arguments, std::string>> cases{
        {{"--scale", "2"}, "two or more thread counts"},
        {{"--scale", "1,x"}, "not a whole number"},
        {{"--scale", "1,2,1"}, "twice"},
        {{"--repeat", "2"}, "goes with --scale"},
        {{"--scale", "1,2", "-O"}, "a .json or .html file"},
        {{"--scale", "1,2", "echo", "{ranks}", "{threads}"}, "varies one count"}};
    for (auto [arguments, cause] : cases) {
        const Scratch directory;
        arguments.emplace_back("echo");
        const Outcome outcome = launch_in(directory, arguments);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_EQ(outcome.out + testing::PrintToString(directory.files()), "{}");
    }
    // --trace has not taken a released abbreviation.
    EXPECT_EQ(launch_in(Scratch(), {"--t"}).out, launch_in(Scratch(), {"--topology"}).out);
}

}  // namespace
}  // namespace likwid_auto::test
