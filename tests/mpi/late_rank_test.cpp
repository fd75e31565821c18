// Waits against sleeps. The subject works out its true waits from the machine's one clock, so load cannot fail these.
#include <sstream>

#include "tests/mpi/jobs.h"
#include "tests/timeline/chrome_trace.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;

double number_in(const Json& object, const char* key) { return object.at(key).get<double>(); }

void expect_true_wait(const Launched& job, const Json& calls) {
    std::istringstream lines(job.outcome.out);
    double least_s = 0;
    double most_s = 0;
    for (double low = 0, high = 0; lines >> low >> high; most_s += high) least_s += low;
    EXPECT_GT(least_s, 0.1) << job.outcome.err;
    EXPECT_GE(number_in(calls, "wait_s"), 0.9 * least_s);
    EXPECT_LE(number_in(calls, "wait_s"), 1.1 * most_s);
}

Json region_named(const Json& report, const std::string& start) {
    for (const Json& region : report.at("regions")) {
        if (region.at("name").get<std::string>().starts_with(start)) return region;
    }
    throw std::runtime_error("no region " + start);
}

TEST_P(EachMpi, TheLateRankIsNamedWithTheRegionOfItsExtraTime) {
    const Launched job(mpirun(2, {subject("late"), "same"}));
    expect_true_wait(job, calls_of(job.report, "MPI_Allreduce"));
    EXPECT_EQ(job.report.at("mpi").at("slowest_rank"), 1);
    const Json finding = job.report.at("findings").at(0);
    EXPECT_EQ(finding.at("kind"), "late-rank");
    EXPECT_EQ(finding.at("ranks"), Json::array({1}));
    EXPECT_EQ(finding.at("region"), "uneven");
    EXPECT_THAT(finding.at("text").get<std::string>(),
                HasSubstr("rank 1 on " + job.report.at("processes").at(1).at("host").get<std::string>()));
    // Both ranks take as long in the marker around the call, and the slowest is the one that does not wait there.
    const Json solve = region_named(job.report, "solve");
    EXPECT_EQ(solve.at("slowest_process"), 1);
    EXPECT_NEAR(number_in(solve, "mpi_s"), number_in(calls_of(job.report, "MPI_Allreduce"), "time_s") / 2, 1e-6);
    EXPECT_EQ(region_named(job.report, "uneven").at("mpi_s"), 0);
}

TEST_P(EachMpi, ATraceHasAProcessForEachRankAndEveryCall) {
    const Launched job(mpirun(2, {subject("late"), "same"}), {{"LIKWID_AUTO_TRACE", "1"}});
    const auto spans =
        spans_of(Json::parse(run({built("bin/likwid-auto-report"), "--trace", "-", job.directory.path()}).out));
    std::map<std::string, std::vector<ChromeSpan>> by_rank;
    double time_s = 0;
    for (const ChromeSpan& span : spans) {
        if (!span.name.starts_with("MPI_Allreduce at ")) continue;
        by_rank[span.process.substr(0, span.process.find(':'))].push_back(span);
        time_s += span.seconds();
    }
    const Json calls = calls_of(job.report, "MPI_Allreduce");
    ASSERT_EQ(2 * by_rank["rank 0"].size(), calls.at("calls"));
    ASSERT_EQ(by_rank["rank 1"].size(), by_rank["rank 0"].size());
    EXPECT_NEAR(time_s, number_in(calls, "time_s"), 1e-5);
    // Rank 0 cannot leave a call before rank 1 has entered it.
    for (std::size_t i = 0; i < by_rank["rank 0"].size(); ++i)
        EXPECT_GT(by_rank["rank 0"][i].end_ns + 1'000'000, by_rank["rank 1"][i].start_ns);
}

TEST_P(EachMpi, WaitsAreToldWhenRanksTakeTurnsAndMoreCallsAreMadeThanKept) {
    const Launched job(mpirun(2, {subject("late"), "turns"}));
    const Json calls = calls_of(job.report, "MPI_Allreduce");
    if (calls.at("wait_s") == nullptr) GTEST_SKIP() << "other load made the transfers too uneven to estimate";
    expect_true_wait(job, calls);
    for (const Json& rank : job.report.at("mpi").at("ranks")) EXPECT_GT(number_in(rank, "least_wait_s"), 0.1);
}

TEST_P(EachMpi, EachSubCommunicatorHasItsOwnLateRank) {
    const Launched job(mpirun(4, {subject("late"), "pairs"}));
    expect_true_wait(job, calls_of(job.report, "MPI_Allreduce"));
}

TEST_P(EachMpi, AReceiveWaitsForALateSender) {
    const Launched job(mpirun(2, {subject("late"), "message"}));
    expect_true_wait(job, calls_of(job.report, "MPI_Recv"));
}

TEST_P(EachMpi, PollingIsMpiTimeOfUnknownCause) {
    const Launched job(mpirun(2, {subject("late"), "poll"}));
    const Json rank = job.report.at("mpi").at("ranks").at(0);
    const Json tests = calls_of(job.report, "MPI_Test");
    EXPECT_EQ(tests.at("wait_s"), nullptr);
    EXPECT_GT(number_in(tests, "time_s"), number_in(rank, "useful_s"));
    EXPECT_EQ(job.report.at("mpi").at("slowest_rank"), 1);
}

TEST_P(EachMpi, MostShortPollsAreOnlyCountedAndAreStillNoWork) {
    const Launched job(mpirun(1, {subject("late"), "spin"}));
    const Json tests = calls_of(job.report, "MPI_Test");
    EXPECT_EQ(tests.at("calls"), 4'000'000);
    EXPECT_EQ(tests.at("time_estimated"), true);
    const Json loop = region_named(job.report, "polls");
    EXPECT_LE(number_in(tests, "time_s"), 1.01 * number_in(loop, "wall_s"));
    EXPECT_GT(number_in(tests, "time_s"), 0.2 * number_in(loop, "wall_s"));  // A busy machine takes time from both.
    for (const Json& spot : loop.at("hot")) EXPECT_THAT(spot.at("module").dump(), testing::Not(HasSubstr("libmpi")));
}

TEST_P(EachMpi, SamplesInMpiAreNoHotSpotsAndTheFindingNamesTheFunction) {
    if (!perf_event_works()) GTEST_SKIP() << "perf_event_open is denied";
    const Launched job(mpirun(2, {subject("late"), "busy"}));
    const Json hot = region_named(job.report, "mpi_late").at("hot");
    EXPECT_THAT(hot.at(0).at("function").get<std::string>(), testing::StartsWith("crunch"));
    EXPECT_GT(number_in(hot.at(0), "share"), 0.8);
    EXPECT_THAT(job.report.at("findings").at(0).at("evidence").get<std::string>(), HasSubstr("% in crunch"));
}

TEST_P(EachMpi, AMasterInMpiIsNotBlamedForItsTeamsWait) {
    const Launched job(mpirun(2, {subject("late"), "master"}));
    const Json calls = calls_of(job.report, "MPI_Allreduce");
    expect_true_wait(job, calls);
    const Json team = region_named(job.report, "one_step");
    EXPECT_NEAR(number_in(team.at("threads").at(0), "mpi_s") + number_in(team.at("threads").at(2), "mpi_s"),
                number_in(calls, "time_s"), 0.02);
    EXPECT_EQ(team.at("threads").at(1).at("mpi_s"), 0);
    EXPECT_GT(number_in(job.report.at("mpi").at("ranks").at(0), "mpi_s"), number_in(team.at("threads").at(0), "mpi_s"));
    EXPECT_EQ(job.report.at("findings").at(0).at("kind"), "late-rank");
    for (const Json& finding : job.report.at("findings"))
        EXPECT_THAT(finding.at("kind"), testing::Not(testing::AnyOf("single", "imbalance")));
    double sum_s = 0;
    for (const Json& part : job.report.at("accounting").at("parts")) sum_s += part.get<double>();
    EXPECT_NEAR(sum_s, number_in(job.report.at("accounting"), "wall_s"), 1e-6);
}

TEST_P(EachMpi, AThreadThatCallsMpiStandsForItsRankWhileMainWaitsForIt) {
    const Launched job(mpirun(2, {subject("late"), "thread"}));
    expect_true_wait(job, calls_of(job.report, "MPI_Allreduce"));
    EXPECT_EQ(job.report.at("mpi").at("slowest_rank"), 1);
    EXPECT_GT(number_in(region_named(job.report, "communicate").at("threads").at(0), "mpi_s"), 0.1);
}

TEST_P(EachMpi, KilledRanksAreShownWithTheirCallOrRegion) {
    // Each rank's launcher lets its collector finish, and the shell keeps mpiexec from ending the other rank first.
    const Scratch directory;
    run(mpirun(2, {"sh", "-c",
                   R"("$@"; touch ended.$$; for i in $(seq 100); do [ $(ls ended.* | wc -l) = 2 ] || sleep 0.1; done)",
                   "sh", built("bin/likwid-auto"), subject("late"), "hang"}),
        local_mpi(), directory.path());
    const Json report = Json::parse(read_results(directory.path()).json);
    const Json waiting = report.at("mpi").at("ranks").at(0);
    EXPECT_EQ(waiting.at("state"), "killed");
    EXPECT_EQ(waiting.at("open_call").at("function"), "MPI_Barrier");
    EXPECT_EQ(report.at("mpi").at("ranks").at(1).at("open_call"), nullptr);
    const std::string warnings = report.at("warnings").dump();
    EXPECT_THAT(warnings, HasSubstr("Rank 0: killed, last seen in MPI_Barrier at hang (" +
                                    line_with("late.c", "// hangs") + "), inside exchange"));
    EXPECT_THAT(warnings, HasSubstr("Rank 1: killed, last seen outside MPI, inside stuck."));
}

TEST(Lammps, OurMpiTimeAgreesWithItsOwnTable) {
    if (!installed("lmp") || !installed("mpiexec.openmpi")) GTEST_SKIP() << "LAMMPS is not installed";
    const Scratch files;
    // All atoms are on rank 0.
    const std::string input = files.write(
        "in",
        "processors 2 1 1\nlattice fcc 0.8442\nregion box block 0 30 0 12 0 12\ncreate_box 1 box\n"
        "region part block 2 9 0 12 0 12\ncreate_atoms 1 region part\nmass 1 1\nvelocity all create 0.3 87287\n"
        "pair_style lj/cut 2.5\npair_coeff 1 1 1 1\nfix 1 all nve\nrun 300\n");
    const Launched job({"mpiexec.openmpi", "-n", "2", "lmp", "-log", "none", "-in", input});
    std::istringstream row(job.outcome.out.substr(job.outcome.out.find("\nComm ")));
    std::string word;
    double mean_s = 0;
    row >> word >> word >> word >> word >> mean_s;
    const double loop_s = std::stod(job.outcome.out.substr(job.outcome.out.find("Loop time of ") + 13));
    double exchanges_s = 0;
    for (const Json& calls : job.report.at("mpi").at("calls")) {
        if (calls.at("caller").get<std::string>().find("CommBrick") != std::string::npos)
            exchanges_s += number_in(calls, "time_s");
    }
    // Its "Comm" also has the packing of messages, and lacks the exchanges before the loop.
    EXPECT_NEAR(exchanges_s, 2 * mean_s, 0.15 * loop_s);
    EXPECT_EQ(job.report.at("findings").at(0).at("kind"), "late-rank");
    EXPECT_EQ(job.report.at("findings").at(0).at("ranks"), Json::array({0}));
}

}  // namespace
}  // namespace likwid_auto::test
