// Calls and bytes are exact, from every binding, and the program's results stay the same.
#include "tests/mpi/jobs.h"

namespace likwid_auto::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Mpi, EachMpi, testing::Values("openmpi", "mpich"),
                         [](const auto& info) { return info.param; });

struct Expected {
    const char* function;
    int calls;
    Json bytes;
    bool at_most = false;
};

void expect_calls(const Json& report, const std::vector<Expected>& all) {
    for (const Expected& expected : all) {
        const Json calls = calls_of(report, expected.function);
        EXPECT_EQ(calls.at("calls"), expected.calls) << calls;
        EXPECT_EQ(calls.at("bytes"), expected.bytes) << calls;
        EXPECT_EQ(calls.at("bytes_at_most"), expected.at_most) << calls;
    }
}

TEST_P(EachMpi, EveryFamilyOfCallsHasItsCallsBytesAndLine) {
    const Arguments command = mpirun(3, {subject("calls")});
    const Launched job(command);
    EXPECT_EQ(job.outcome.status, 0) << job.outcome.err;
    EXPECT_EQ(job.outcome.out, run(command, local_mpi()).out);
    expect_calls(job.report, {{"MPI_Init", 3, 0},
                              {"MPI_Finalize", 3, 0},
                              {"MPI_Send", 5, 160},
                              {"MPI_Recv", 5, 160},
                              {"MPI_Ssend", 3, 0},
                              {"MPI_Isend", 3, 48},
                              {"MPI_Irecv", 3, 240, true},
                              {"MPI_Waitall", 3, 0},
                              {"MPI_Sendrecv", 3, 72},
                              {"MPI_Test", 21, 0},
                              {"MPI_Allreduce", 600, 4800},
                              {"MPI_Bcast", 3, 120},
                              {"MPI_Gather", 3, 48},
                              {"MPI_Gatherv", 3, 48},
                              {"MPI_Scatterv", 3, 48},
                              {"MPI_Allgatherv", 3, 48},
                              {"MPI_Alltoall", 3, 144},
                              {"MPI_Iallreduce", 3, 96},
                              {"MPI_Reduce", 3, nullptr},
                              {"MPI_Put", 3, 144},
                              {"MPI_Win_free", 3, 0},
                              {"MPI_File_write_at_all", 3, 1536},
                              {"MPI_File_read_at", 3, 192, true}});
    EXPECT_EQ(calls_of(job.report, "MPI_Allreduce").at("caller"),
              "collectives (" + line_with("calls.c", "// dot") + ')');
    EXPECT_EQ(calls_of(job.report, "MPI_Isend").at("wait_s"), 0);
    EXPECT_EQ(calls_of(job.report, "MPI_File_write_at_all").at("wait_s"), nullptr);
    // The calls that MPI-IO makes of itself are its own.
    for (const Json& calls : job.report.at("mpi").at("calls"))
        EXPECT_THAT(calls.at("caller").get<std::string>(), testing::HasSubstr("calls.c:"));

    // It has no threads of its own, and MPI's are no regions.
    EXPECT_EQ(job.report.at("regions").size(), 1U) << job.report.at("regions");
    EXPECT_EQ(job.report.at("mpi").at("ranks").size(), 3U);
    EXPECT_GT(job.report.at("mpi").at("load_balance").get<double>(), 0);
    EXPECT_THAT(job.outcome.err, testing::Not(testing::HasSubstr("no region")));
}

TEST_P(EachMpi, AllThreeFortranBindingsCountEachCallOnce) {
    for (const char* binding : {"MPIF_H", "USE_MPI", "USE_MPI_F08"}) {
        SCOPED_TRACE(binding);
        const Launched job(mpirun(2, {subject(binding)}));
        EXPECT_EQ(job.outcome.out, " 3.0 2.0 T\n") << job.outcome.err;
        expect_calls(job.report, {{"MPI_Init", 2, 0},
                                  {"MPI_Comm_dup", 2, 0},
                                  {"MPI_Allreduce", 20, 160},
                                  {"MPI_Irecv", 2, 64, true},
                                  {"MPI_Isend", 2, 48},
                                  {"MPI_Waitall", 2, 0},
                                  {"MPI_Sendrecv", 2, 32},
                                  {"MPI_File_open", 2, 0},
                                  {"MPI_Barrier", 2, 0},
                                  {"MPI_Finalize", 2, 0}});
        EXPECT_THAT(calls_of(job.report, "MPI_Allreduce").at("caller").get<std::string>(),
                    testing::HasSubstr(line_with("bindings.F90", "! sum")));
        EXPECT_NE(calls_of(job.report, "MPI_Allreduce").at("wait_s"), nullptr);
        const Json waits = calls_of(job.report, "MPI_Waitall");
        EXPECT_GT(waits.at("least_wait_s").get<double>(), waits.at("time_s").get<double>() - 0.001);
    }
}

TEST_P(EachMpi, TheLauncherMayBeEachRank) {
    const Scratch directory;
    const Outcome outcome =
        run(mpirun(2, {built("bin/likwid-auto"), subject("USE_MPI")}), local_mpi(), directory.path());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, testing::HasSubstr("only rank 0 of the job's 2 ranks"));
    const Json report = Json::parse(read_results(directory.path()).json);
    EXPECT_EQ(report.at("mpi").at("ranks").size(), 2U);
    EXPECT_EQ(calls_of(report, "MPI_Allreduce").at("calls"), 20);
}

TEST_P(EachMpi, TheRecipeInTheDocsPinsAndTimes) {
    if (std::stoi(run({"nproc"}).out) < 2) GTEST_SKIP() << "it needs two CPUs";
    const std::string recipe = R"sh(
        eval "$(sed -n "/^    both=/p; /^    mpiexec .*$2/{s/mpiexec -n 8/mpiexec.$1 -n 2/; s/16/1/; s/[.].app/\"\$3\"/p}" "$0")")sh";
    const Scratch directory;
    Environment environment = local_mpi({{"PREFIX", built("")}});
    environment["OMPI_MCA_hwloc_base_binding_policy"] = "hwthread";
    environment["OMPI_MCA_hwloc_base_use_hwthreads_as_cpus"] = "1";
    const Outcome outcome = run({"sh", "-c", recipe, source("docs/mpi.md"), GetParam(),
                                 GetParam() == "mpich" ? "-genv" : "-x", subject("USE_MPI")},
                                environment, directory.path());
    ASSERT_EQ(outcome.out, " 3.0 2.0 T\n") << outcome.err;
    const Json report = Json::parse(read_results(directory.path()).json);
    EXPECT_EQ(calls_of(report, "MPI_Allreduce").at("calls"), 20);
    for (const Json& process : report.at("processes"))
        EXPECT_THAT(process.at("pinned_to"), testing::Not(testing::IsEmpty()));
}

TEST(Mpi4py, IsTimedInAJobAndOnRequest) {
    const std::string python = "/usr/bin/python3";
    if (!installed("mpiexec.openmpi") || run({python, "-c", "import mpi4py"}).status != 0)
        GTEST_SKIP() << "mpi4py is not installed";
    const Arguments script{
        python, "-c",
        "from mpi4py import MPI\nfor i in range(6): MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, bytearray(5), MPI.BOR)"};
    expect_calls(Launched(joined({"mpiexec.openmpi", "-n", "2"}, script)).report,
                 {{"MPI_Allreduce", 12, 60}, {"MPI_Finalize", 2, 0}});
    expect_calls(Launched(joined({"--mpi"}, script)).report, {{"MPI_Allreduce", 6, 30}});
    EXPECT_EQ(Launched(script).report.at("mpi"), nullptr);
}

}  // namespace
}  // namespace likwid_auto::test
