// The launcher around real programs.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "config/machine/topology.h"
#include "profile/profile_file.h"
#include "tests/launcher/launcher.h"
#include "tests/support/profiled.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

const std::string program = built("tests/launched_shared");
const Environment two_threads = {{"OMP_NUM_THREADS", "2"}, {"OMP_WAIT_POLICY", "passive"}};

TEST(Run, ReportsAfterTheProgramAndPassesItsStatusOn) {
    const Scratch directory;
    const Scratch temporary;
    const Outcome outcome = launch({program, "43"}, {{"TMPDIR", temporary.path()}}, directory.path());
    EXPECT_EQ(outcome.status, 43);
    EXPECT_THAT(outcome.out, testing::AllOf(StartsWith("team on"), HasSubstr("locate_team (launched.c:")));
    ASSERT_THAT(directory.files(), ElementsAre(EndsWith(".txt"), EndsWith(".txt.json")));
    EXPECT_THAT(outcome.err, testing::MatchesRegex("likwid-auto: [^\n]*likwid-auto-report[^\n]*\n"));
    EXPECT_THAT(outcome.err, HasSubstr(directory.files()[1]));
    EXPECT_THAT(temporary.files(), IsEmpty());
}

TEST(Run, PinsInTheOrderOfTheList) {
    const auto cpus = config::current_affinity();
    if (cpus.size() < 2) GTEST_SKIP() << "needs two CPUs";
    const std::string expected = launch({"--cpus", "N:1,0"}).out;
    const auto comma = expected.find(',');
    EXPECT_THAT(launch({"-C", "N:1,0", "-m", "-f", program}).out,
                StartsWith("team on " + expected.substr(0, comma) + ' ' + expected.substr(comma + 1)));
    EXPECT_THAT(run({"taskset", "-c", std::to_string(cpus[1]), built("bin/likwid-auto"), "-C", "0", program}).out,
                StartsWith(fmt::format("team on {}\n", cpus[1])));
}

TEST(Run, TheCommandGetsItsArgumentsAndTheUsersPreload) {
    const Outcome outcome =
        launch({"sh", "-c", R"(printf '%s|' "$@" "${LD_PRELOAD#*:}")", "sh", "-g", "[a,b]", "", "--"},
               {{"LD_PRELOAD", "libm.so.6"}});
    EXPECT_THAT(outcome.out, StartsWith("-g|[a,b]||--|libm.so.6|"));
}

TEST(Run, LikwidsLayoutsAndReportFiles) {
    EXPECT_THAT(launch({"-O", "-g", "OS", program}, two_threads).out,
                ContainsRegex("TABLE,Region locate_team[^,]*,Group 1 Raw,OS,"));
    EXPECT_THAT(launch({"--likwid", program}, two_threads).out, ContainsRegex("call count +\\| +3 \\| +3 \\|"));
    const std::pair<const char*, const char*> cases[] = {{"r.txt", "call count +\\|"},
                                                         {"r.csv", "STRUCT,Info,3"},
                                                         {"r", "STRUCT,Info,3"},
                                                         {"r.json", "\"schema\""},
                                                         {"r.html", "<html"}};
    for (const auto& [name, content] : cases) {
        const Scratch directory;
        const Outcome outcome = launch({"-o", name, program}, two_threads, directory.path());
        EXPECT_THAT(outcome.out, testing::MatchesRegex("team on[ 0-9]*\n"));
        EXPECT_THAT(read_file(directory / name), ContainsRegex(content)) << name;
    }
}

TEST(Run, TheReportFileHasPlaceholdersAndFollowsNoLink) {
    const Scratch directory;
    fs::create_symlink(directory.write("victim", "kept"), directory / "r-X-77-%.csv");
    EXPECT_EQ(launch({"-o", "r-%r-%j-%%.csv", program}, {{"SLURM_JOB_ID", "77"}}, directory.path()).status, 0);
    EXPECT_THAT(read_file(directory / "r-X-77-%.csv"), StartsWith("STRUCT"));
    EXPECT_EQ(read_file(directory / "victim"), "kept");
}

TEST(Run, WrappersAreLeftOutAndTheirProgramsMerged) {
    const Scratch directory;
    const Outcome outcome =
        launch({"-o", "r.json", "sh", "-c", R"("$0"; ls; cd /; cd -; "$0")", program}, two_threads, directory.path());
    EXPECT_THAT(outcome.err, Not(HasSubstr("no region")));
    const std::string report = read_file(directory / "r.json");
    EXPECT_EQ(count_occurrences(report, "\"pid\""), 2);
    EXPECT_THAT(report, ContainsRegex("\"calls\": ?6"));
}

void expect_explanation(const Arguments& command, const char* cause) {
    const Scratch directory;
    const Outcome outcome = launch(command, two_threads, directory.path());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_THAT(outcome.out, HasSubstr(fs::path(command[0]).filename()));
}

TEST(Run, SaysWhyThereIsNoRegion) {
    expect_explanation({"true"}, "true ran no OpenMP region, thread or marker");
    expect_explanation({program, "idle"}, "this run started no parallel region");
    const Scratch directory;
    std::ignore = launch({"true"}, {}, directory.path());
    EXPECT_THAT(directory.files(), IsEmpty());
    EXPECT_THAT(launch({"env", "env", "true"}).out, testing::AllOf(StartsWith("true: "), Not(HasSubstr("env"))));
}

TEST(Run, SaysWhyAStaticProgramShowsNothing) {
    if (HAVE_STATIC_OPENMP == 0) GTEST_SKIP() << "this compiler has no static OpenMP runtime";
    expect_explanation({built("tests/launched_static")}, "is statically linked");
    expect_explanation({built("tests/launched_static_runtime")}, "OpenMP runtime linked statically");
}

TEST(Run, ClaimsNothingButTheTimeOfAProgramThatItCannotEnter) {
    if (HAVE_STATIC_OPENMP == 0) GTEST_SKIP() << "this compiler has no static OpenMP runtime";
    const std::string unseen = built("tests/launched_static");
    const Outcome table = launch({unseen}, two_threads);
    EXPECT_THAT(table.err, HasSubstr("only the wall time is known"));
    EXPECT_THAT(table.out, ContainsRegex("launched_static: [0-9.]+ s, on "));
    EXPECT_THAT(table.out, ContainsRegex("program +[0-9.]+ +100.0 +1 +n/a\n"));
    EXPECT_THAT(launch({"-O", unseen}, two_threads).out, ContainsRegex("RDTSC Runtime .s.,[0-9.]+,"));

    const Scratch directory;
    EXPECT_EQ(launch({"-o", "r.json", unseen}, two_threads, directory.path()).status, 0);
    EXPECT_THAT(read_file(directory / "r.json"),
                testing::AllOf(HasSubstr(R"("threads":[])"), HasSubstr(R"("unmeasured":true)")));
}

TEST(Run, CommandsThatCannotStart) {
    const Scratch directory;
    directory.write("plain", "");
    EXPECT_EQ(launch({"./plain"}, {}, directory.path()).status, 126);
    const Outcome missing = launch({"plain"}, {}, directory.path());
    EXPECT_EQ(missing.status, 127);
    EXPECT_THAT(missing.err, HasSubstr("try ./plain"));
    EXPECT_EQ(missing.out, "");
}

Outcome signal_the_launcher(const char* mode, int signal) {
    const Scratch directory;
    Command command(with_launcher({program, mode}), two_threads, directory.path());
    for (int waited = 0; command.out().empty() && waited < 6000; ++waited) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    kill(command.pid(), signal);
    return command.wait();
}

TEST(Run, SignalsReachTheCommandAndTheReportStillComes) {
    for (const auto& [mode, signal, status] :
         {std::tuple("wait", SIGTERM, 128 + SIGTERM), std::tuple("catch", SIGUSR1, 7)}) {
        const Outcome outcome = signal_the_launcher(mode, signal);
        EXPECT_EQ(outcome.status, status);
        EXPECT_THAT(outcome.out, HasSubstr("locate_team"));
    }
}

TEST(Run, TheCommandInheritsTheSignalsAsTheyWere) {
    const Arguments before = {"env", "--ignore-signal=CHLD,HUP", "--block-signal=USR2"};
    const Arguments show = {"grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"};
    Arguments bare = before;
    bare.insert(bare.end(), show.begin(), show.end());
    Arguments launched = bare;
    launched.insert(launched.begin() + std::ssize(before), built("bin/likwid-auto"));
    const Outcome outcome = run(launched);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, StartsWith(run(bare).out));
}

TEST(Run, OnlyRankZeroPrints) {
    const Scratch directory;
    const Outcome other = launch({program}, {{"PMI_RANK", "1"}}, directory.path());
    EXPECT_THAT(other.out, testing::MatchesRegex("team on[ 0-9]*\n"));
    EXPECT_EQ(other.err, "");
    EXPECT_EQ(profile::read_profile(directory / directory.files().at(1)).process.rank, 1);
    EXPECT_THAT(launch({program}, {{"PMI_RANK", "0"}}).out, HasSubstr("locate_team"));
}

TEST(Run, AroundMpirunItReportsTheRanksAlone) {
    if (!installed("mpirun.openmpi")) GTEST_SKIP() << "Open MPI is not installed";
    const Scratch directory;
    const Outcome outcome = launch({"-o", "r.json", "mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca",
                                    "oob_tcp_if_include", "lo", "-n", "2", program},
                                   {{"OMP_NUM_THREADS", "1"}, {"HOME", directory.path()}}, directory.path());
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(count_occurrences(read_file(directory / "r.json"), "\"pid\""), 2);
}

TEST(Run, WorksFromAMovedTreeWithABlankInItsPath) {
    const Scratch directory;
    for (const char* part : {"bin/likwid-auto", "lib/liblikwid_auto.so", "libexec", "share"}) {
        const fs::path copy = directory.path() / "my tools" / part;
        fs::create_directories(copy.parent_path());
        fs::copy(built(part), copy, fs::copy_options::recursive);
    }
    EXPECT_THAT(run({directory / "my tools/bin/likwid-auto", program}, two_threads).out, HasSubstr("locate_team"));
}

}  // namespace
}  // namespace likwid_auto::test
