// Under MPI and Slurm each rank writes its own files, only one rank prints messages, and the report merges the ranks.
#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {

TEST(Ranks, EachLaunchersVariablesNameTheRankAndTheJob) {
    const std::pair<const char*, const char*> launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_MCA_ess_base_jobid"},
                                                             {"PMI_RANK", "PMI_JOBID"},
                                                             {"PMIX_RANK", "PMIX_NAMESPACE"},
                                                             {"MV2_COMM_WORLD_RANK", "MPIRUN_ID"},
                                                             {"PMI_ID", "PMI_JOBID"},
                                                             {"FLUX_TASK_RANK", "FLUX_JOB_ID"},
                                                             {"SLURM_PROCID", "SLURM_JOB_ID"}};
    for (const auto& [rank, job] : launchers) {
        SCOPED_TRACE(rank);
        const Compared run({safety_subject("endings_gcc"), "plain"},
                           {{rank, "3"}, {job, "77"}, {"SLURM_STEP_ID", "0"}, {"LIKWID_FILEPATH", "job%j"}});
        EXPECT_EQ(run.directory.files(), (Names{"job77.rank3", "job77.rank3.json"}));
        EXPECT_EQ(run.messages(), 0U);
    }
}

class OpenMpi : public ::testing::Test {
protected:
    void SetUp() override {
        const bool usable = std::filesystem::exists(safety_subject("ranks")) && installed("mpirun") &&
                            run({"mpirun", "--version"}).out.find("Open MPI") != std::string::npos;
        if (!usable) GTEST_SKIP() << "Open MPI is not installed";
    }

    /// A command that starts four ranks on this machine, and uses no network.
    static Arguments mpirun(const Arguments& more) {
        return Arguments{"mpirun",
                         "--allow-run-as-root",
                         "--oversubscribe",
                         "-np",
                         "4",
                         "--mca",
                         "pml",
                         "ob1",
                         "--mca",
                         "btl",
                         "self,vader",
                         "--mca",
                         "oob_tcp_if_include",
                         "lo",
                         "--mca",
                         "plm",
                         "isolated"} +
               more;
    }

    static void expect_four_ranks(const Outcome& outcome, const Scratch& directory) {
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(outcome.out, "0 threads outside their rank's mask\n");
        EXPECT_EQ(count_occurrences(outcome.err, "likwid-auto: wrote"), 1U) << outcome.err;
        EXPECT_EQ(directory.files(), (Names{"out.rank0", "out.rank0.json", "out.rank1", "out.rank1.json", "out.rank2",
                                            "out.rank2.json", "out.rank3", "out.rank3.json"}));
        const Results results = read_results(directory.path());
        EXPECT_TRUE(results.complete);
        EXPECT_EQ(results.process_count, 4U);
        EXPECT_EQ(results.calls("parallel"), (Calls{{"work", 1 + 2 + 3 + 4}, {"uneven", 4}}));
        EXPECT_EQ(results.region("uneven").threads.size(), 4U * 2);
        for (const ThreadResult& thread : results.region("uneven").threads) {
            EXPECT_GE(thread.work_s, 0.0195 * (thread.process + 1));
        }
    }

    const Environment settings_ = patient({{"LIKWID_FILEPATH", "out"}, {"LIKWID_THREADS", "N:0"}});
};

TEST_F(OpenMpi, RanksArePinnedInsideTheirOwnMasks) {
    const std::vector<int> cpus = usable_cpus();
    const auto cpu_of = [&](int rank) { return rank % 2 == 0 ? cpus.front() : cpus.back(); };
    const Arguments bound{"sh",
                          "-c",
                          R"(shift $((OMPI_COMM_WORLD_RANK % 2)); exec taskset -c $1 "$0")",
                          safety_subject("ranks"),
                          std::to_string(cpu_of(0)),
                          std::to_string(cpu_of(1))};
    const Scratch directory;
    const Arguments options{"--bind-to", "none", "-x", "LD_PRELOAD=" + built("lib/liblikwid_auto.so")};
    expect_four_ranks(run(mpirun(options + bound), settings_, directory.path()), directory);

    const Results results = read_results(directory.path());
    for (const ThreadResult& thread : results.region("uneven").threads) EXPECT_EQ(thread.cpu, cpu_of(thread.process));
    const Outcome report = run({built("bin/likwid-auto-report"), directory.path()});
    EXPECT_THAT(report.out, ::testing::ContainsRegex("Spread between processes\n.*\nuneven [^\n]* rank [0-3]\n"));
}

TEST_F(OpenMpi, APreloadedMpirunLeavesNoFileOfItsOwn) {
    const Compared run(mpirun({safety_subject("ranks")}), settings_);
    expect_four_ranks(run.outcome, run.directory);
}

}  // namespace
}  // namespace likwid_auto::test
