// Programs without MPI, with a stub of it, with another tool, or with calls that fail.
#include "tests/mpi/jobs.h"

namespace likwid_auto::test {
namespace {

TEST(WithoutMpi, AProbeFindsNothingUnderTheLauncherEvenInAJob) {
    const std::string probe = built("tests/programs/mpi_probe");
    EXPECT_EQ(run({probe}, preloaded()).out, "0 0 0\n");
    for (const Environment& environment : {Environment{}, Environment{{"PMI_RANK", "0"}}}) {
        const Launched launched({probe}, environment);
        EXPECT_EQ(launched.outcome.out, "0 0 0\n");
        EXPECT_EQ(launched.report.at("mpi"), nullptr);
    }
    // Asked for, the second preload shows. But MPI_Initialized, which libraries probe for, does not.
    EXPECT_EQ(Launched({"--mpi", probe}).outcome.out, "0 1 1\n");
}

TEST(WithoutMpi, TheMainLibraryExportsNoMpiFunction) {
    const std::string symbols = run({"nm", "-D", "--defined-only", built("lib/liblikwid_auto.so")}).out;
    EXPECT_THAT(symbols, testing::HasSubstr(" pthread_create"));
    EXPECT_THAT(symbols, testing::Not(testing::ContainsRegex(" P?(MPI|mpi)_")));
}

TEST(WithoutMpi, EachPlugInKeepsItsOwnStubAndNothingIsMeasured) {
    const Arguments command{built("tests/programs/mpi_probe"), built("tests/programs/mpi_stub_1.so"),
                            built("tests/programs/mpi_stub_2.so")};
    const Scratch directory;
    const Outcome outcome = run(command, {{"LD_PRELOAD", both_preloads()}}, directory.path());
    const std::string first = "10 21 123456789abcd\n";
    const std::string second = "20 42 123456789abcd\n";
    EXPECT_EQ(outcome.out, first + second + second + first);
    EXPECT_EQ(outcome.err, "");
    EXPECT_THAT(directory.files(), testing::IsEmpty());
}

TEST_P(EachMpi, FailedCallsReachTheProgramAndDoNotStopTheMeasuring) {
    const Launched job({subject("errors")});
    EXPECT_EQ(job.outcome.status, 0) << job.outcome.err;
    EXPECT_EQ(job.outcome.out, "11 caught\n");
    EXPECT_EQ(calls_of(job.report, "MPI_Send").at("bytes"), nullptr);
    EXPECT_EQ(calls_of(job.report, "MPI_Ssend").at("time_s"), 0);  // When it threw is not known.
    EXPECT_GE(job.report.at("mpi").at("ranks").at(0).at("useful_s").get<double>(), 0.3);
    int barriers = 0;
    for (const Json& calls : job.report.at("mpi").at("calls"))
        barriers += calls.at("function") == "MPI_Barrier" ? calls.at("calls").get<int>() : 0;
    EXPECT_EQ(barriers, 3);
    EXPECT_EQ(Launched({"--no-mpi", subject("errors")}).report.at("mpi"), nullptr);
}

TEST_P(EachMpi, AToolBehindUsStillGetsItsCalls) {
    const Scratch directory;
    const Outcome outcome =
        run({subject("errors")},
            local_mpi({{"LD_PRELOAD", both_preloads() + ':' + built("tests/programs/mpi_other_tool.so")}}),
            directory.path());
    EXPECT_EQ(outcome.out, "11 caught\nthe other tool ran\n");
    EXPECT_EQ(calls_of(Json::parse(read_results(directory.path()).json), "MPI_Finalize").at("calls"), 1);
}

}  // namespace
}  // namespace likwid_auto::test
