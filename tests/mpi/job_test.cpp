// A job's waits, efficiencies and findings, from made-up profiles.
#include <gmock/gmock.h>

#include <random>

#include "profile/profile_file.h"
#include "support/text.h"
#include "tests/report/made_run.h"
#include "tests/support/browser.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Ranks that all take 10 s, and have not called MPI yet.
std::vector<MadeRun> job_of(int size) {
    std::vector<MadeRun> ranks;
    for (int rank = 0; rank < size; ++rank) {
        MadeRun& run = ranks.emplace_back(10, rank);
        run.stored.machine.host = "n0" + std::to_string(rank);
        run.stored.mpi = {.rank = rank,
                          .size = size,
                          .rows = {{{"MPI_Finalize", "main (app.c:99)"}}},
                          .channels = {},
                          .open_calls = {}};
        run.see_inside(10);
    }
    return ranks;
}

/// The main thread's calls on one channel, of which all are kept.
profile::MpiChannel& add_collectives(MadeRun& run, const std::vector<double>& durations_s, std::uint32_t members,
                                     std::uint64_t id = 1) {
    profile::Mpi& mpi = *run.stored.mpi;
    profile::MpiChannel& channel =
        mpi.channels.emplace_back(profile::MpiChannel{id, members, durations_s.size(), false, {}});
    double time_s = 0;
    for (const double seconds : durations_s) {
        channel.kept.push_back({channel.kept.size() + 1, static_cast<std::uint64_t>(seconds * 1e9)});
        time_s += seconds;
    }
    mpi.rows.push_back({{"MPI_Allreduce", "dot (cg.c:88)", "cg.c", 88, channel.calls, time_s, 8 * channel.calls,
                         core::Bytes::exact, 0, time_s},
                        static_cast<std::uint32_t>(mpi.channels.size())});
    mpi.main_thread_s += time_s;
    run.stored.regions.front().mpi_s += time_s;
    return channel;
}

/// Rank 0 waits 4 s, and each transfers for 1 s.
std::vector<MadeRun> uneven_pair() {
    std::vector<MadeRun> ranks = job_of(2);
    add_collectives(ranks[0], {2.5, 2.5}, 2);
    add_collectives(ranks[1], {0.5, 0.5}, 2);
    return ranks;
}

Json wait_of(const std::vector<MadeRun>& ranks) { return json_of(ranks).at("mpi").at("calls").at(0).at("wait_s"); }

void expect_ratios(const Json& level, double balance, double communication) {
    EXPECT_NEAR(level.at("load_balance").get<double>(), balance, 1e-9);
    EXPECT_NEAR(level.at("communication_efficiency").get<double>(), communication, 1e-9);
    EXPECT_NEAR(level.at("parallel_efficiency").get<double>(), balance * communication, 1e-9);
}

TEST(Job, TheSummaryIsOfAllRanksAndTheSlowestHasMostUsefulTime) {
    std::vector<MadeRun> ranks = uneven_pair();
    const Json report = json_of(ranks);
    const Json& mpi = report.at("mpi");
    expect_ratios(mpi, 7.0 / 9, 0.9);
    EXPECT_EQ(mpi.at("openmp"), nullptr);
    EXPECT_EQ(each(mpi.at("ranks"), "mpi_s"), Json::array({5, 1}));
    EXPECT_EQ(each(mpi.at("ranks"), "wait_s"), Json::array({4, 0}));
    EXPECT_EQ(mpi.at("calls").at(0).at("bytes"), 32);
    const Json& run = report.at("accounting");
    EXPECT_EQ(run.at("parts").at("mpi_s"), 3);
    EXPECT_EQ(run.at("parts").at("serial_s"), 7);
    EXPECT_EQ(run.at("serial_s"), 10);
    EXPECT_EQ(run.at("work_s"), 0);
    EXPECT_EQ(run.at("process"), 1);
    EXPECT_EQ(report.at("regions").at(0).at("slowest_process"), 1);
    EXPECT_EQ(report.at("findings").at(0).at("saving_s"), 2);
    EXPECT_THAT(report_of(ranks),
                HasSubstr("MPI: parallel efficiency 70.0% = load balance 77.8% x communication 90.0%"));
    EXPECT_EQ(json_of({MadeRun()}).at("mpi"), nullptr);
}

TEST(Job, StartingAndEndingMpiDoNotCountAgainstCommunication) {
    std::vector<MadeRun> ranks = job_of(2);
    for (MadeRun& run : ranks) {
        add_collectives(run, {2}, 2);
        run.stored.mpi->rows.back().function = "MPI_Init";
    }
    expect_ratios(json_of(ranks).at("mpi"), 1, 1);
}

TEST(Job, TheHybridEfficienciesAreTheProductOfBothLevels) {
    std::vector<MadeRun> ranks = uneven_pair();
    ranks[0].parallel("sweep", {4, 4});  // And 1 s of serial code each.
    ranks[1].parallel("sweep", {8, 4});
    for (MadeRun& run : ranks) run.see_inside(20);
    const Json report = json_of(ranks);
    expect_ratios(report.at("mpi"), 7.0 / 9, 0.9);
    expect_ratios(report.at("mpi").at("hybrid"), 5.5 / 9, 0.9);
    expect_ratios(report.at("mpi").at("openmp"), 5.5 / 7, 1);
    EXPECT_NEAR(report.at("accounting").at("parallel_efficiency").get<double>(), 0.55, 1e-9);
    // The team's imbalance is on one rank alone, and `late-rank` stands for `rank-imbalance`.
    EXPECT_EQ(each(report.at("findings"), "kind"), Json::array({"late-rank", "imbalance"}));
    EXPECT_EQ(each(report.at("findings"), "ranks"), Json::parse("[[1], [1]]"));
    EXPECT_THAT(report.at("findings").at(1).at("text").get<std::string>(), HasSubstr("sweep (app.c:42), on rank 1: "));
}

TEST(Job, RanksThatWaitForOneOfEightAreNotToldToParalleliseTheirWait) {
    std::vector<MadeRun> ranks = job_of(8);
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        const double work_s = rank == 5 ? 10 : 2;
        ranks[rank].parallel("sweep", {work_s, work_s});
        ranks[rank].see_inside(20);
        add_collectives(ranks[rank], {10 - work_s}, 8);
    }
    const Json findings = json_of(ranks).at("findings");
    ASSERT_EQ(each(findings, "kind"), Json::array({"late-rank"}));
    EXPECT_EQ(findings[0].at("saving_s"), 7);
    EXPECT_THAT(findings[0].at("text").get<std::string>(), HasSubstr("sweep (app.c:42): rank 5 on n05 works 3.3x"));
}

TEST(Job, AFindingListsEveryRankOnWhichItHolds) {
    std::vector<MadeRun> ranks = job_of(5);
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        ranks[rank].parallel("sweep", {10, rank == 3 ? 10.0 : 2.0});
        ranks[rank].see_inside(20);
    }
    const Json finding = json_of(ranks).at("findings").at(0);
    EXPECT_EQ(finding.at("ranks"), Json::array({0, 1, 2, 4}));
    EXPECT_THAT(finding.at("text").get<std::string>(), HasSubstr(", on ranks 0-2, 4: "));
}

TEST(Job, TakingTurnsIsAFindingButEqualTransferIsNot) {
    std::vector<MadeRun> ranks = job_of(2);
    add_collectives(ranks[0], {4, 0.5}, 2);
    add_collectives(ranks[1], {0.5, 4}, 2);
    const Json report = json_of(ranks);
    EXPECT_EQ(each(report.at("mpi").at("ranks"), "wait_s"), Json::array({3.5, 3.5}));
    EXPECT_THAT(report.at("findings").at(0).at("text").get<std::string>(),
                HasSubstr("on all ranks: the ranks take turns"));

    ranks = job_of(2);
    for (MadeRun& run : ranks) add_collectives(run, {4, 0.5}, 2);
    EXPECT_EQ(wait_of(ranks), 0);
    EXPECT_EQ(json_of(ranks).at("findings"), Json::array());
}

TEST(Job, AWaitThatCannotBeToldIsNull) {
    EXPECT_EQ(wait_of(uneven_pair()), 4);
    const std::vector<void (*)(profile::MpiChannel&)> doubts{
        [](profile::MpiChannel& channel) { channel.overlapped = true; },
        [](profile::MpiChannel& channel) { channel.calls = 3; }, [](profile::MpiChannel& channel) { channel.id = 2; },
        [](profile::MpiChannel& channel) { channel.members = 3; },
        [](profile::MpiChannel& channel) {
            channel.kept = {{7, 1}, {8, 1}};
        }};
    for (const auto doubt : doubts) {
        std::vector<MadeRun> ranks = uneven_pair();
        doubt(ranks[1].stored.mpi->channels.front());
        EXPECT_EQ(wait_of(ranks), nullptr);
        EXPECT_EQ(json_of(ranks).at("mpi").at("ranks").at(0).at("wait_s"), nullptr);
    }
}

TEST(Job, MissingRanksLeaveTheEfficienciesUnknown) {
    const Json report = json_of({uneven_pair().front()});
    EXPECT_EQ(report.at("mpi").at("load_balance"), nullptr);
    EXPECT_EQ(report.at("mpi").at("calls").at(0).at("wait_s"), nullptr);
    EXPECT_EQ(report.at("findings"), Json::array());
    EXPECT_THAT(report.at("warnings").dump(), HasSubstr("only rank 0 of the job's 2 ranks"));
}

TEST(Job, AKeptSampleOfRandomCallsGivesTheWaitWithinATenth) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        std::exponential_distribution<double> around_one;
        std::vector<std::vector<double>> durations_s(3);
        double wait_s = 0;
        for (int call = 0; call < 3000; ++call) {
            // One call in a hundred has most of the wait, so a sample of the waits would miss it.
            const double late_s = around_one(random) * (random() % 100 == 0 ? 50e-3 : 0.1e-3);
            const double transfer_s = 0.1e-3 * around_one(random);
            const std::size_t late = random() % 3;
            for (std::size_t rank = 0; rank < 3; ++rank)
                durations_s[rank].push_back(transfer_s + (rank == late ? 0 : late_s));
            wait_s += 2 * late_s;
        }
        std::vector<MadeRun> ranks = job_of(3);
        for (std::size_t rank = 0; rank < 3; ++rank)
            add_collectives(ranks[rank], durations_s[rank], 3).kept.resize(128);
        EXPECT_NEAR(wait_of(ranks).get<double>(), wait_s, 0.1 * wait_s) << seed;
    }
}

TEST(Job, AHangShowsTheOddRankFirst) {
    std::vector<MadeRun> ranks = job_of(4);
    for (MadeRun& run : ranks) {
        run.stored.process.complete = false;
        run.stored.mpi->open_calls = {{"MPI_Recv", "halo (cg.c:7)", {}, 9}};
    }
    for (const std::size_t waiting : {0U, 1U, 3U}) ranks[waiting].stored.mpi->main_thread_s = 9;
    ranks[2].stored.mpi->open_calls.clear();
    ranks[2].marker("input", {9}).open = true;
    EXPECT_EQ(json_of(ranks).at("warnings"),
              Json::array({"Rank 2: killed, last seen outside MPI, inside input.",
                           "Ranks 0-1, 3: killed, last seen in MPI_Recv at halo (cg.c:7), for 9.000 s."}));
    EXPECT_EQ(json_of(ranks).at("findings"), Json::array());
    EXPECT_EQ(json_of(job_of(4)).at("warnings"), Json::array());
}

TEST(Job, ADamagedSectionIsRefused) {
    const std::vector<void (*)(profile::Mpi&)> damages{[](profile::Mpi& mpi) { mpi.rank = 2; },
                                                       [](profile::Mpi& mpi) { mpi.rows.back().channel = 9; },
                                                       [](profile::Mpi& mpi) { mpi.rows.back().least_wait_s = 99; }};
    for (const auto damage : damages) {
        MadeRun run = uneven_pair().front();
        EXPECT_NO_THROW((void)profile::parse_profile(profile::to_json(run.stored), "file"));
        damage(*run.stored.mpi);
        EXPECT_THROW((void)profile::parse_profile(profile::to_json(run.stored), "file"), InputError);
    }
}

TEST(Job, ThePageShowsEachRanksSplitAndTheChosenOneEverywhere) {
    if (!installed("chromium")) GTEST_SKIP() << "Chromium is not installed";
    std::vector<MadeRun> ranks = uneven_pair();
    ranks[0].parallel("sweep", {4, 4});
    ranks[1].parallel("sweep", {8, 4});
    ranks[0].stored.mpi->rows.back().caller = "<img src=x>";
    for (MadeRun& run : ranks) run.see_inside(20);
    report::Options options;
    options.format = report::Format::html;
    const Json seen = probe_page(report_of(ranks, options), R"(
        const text = (selector) => document.querySelector(selector).textContent;
        seen.bars = [...document.querySelectorAll("#ranks .stack .mpi_s")].map((bar) => bar.style.width);
        seen.job = text("#breakdown");
        seen.before = text("#detail .bars");
        document.querySelector("#ranks tbody button").click();
        seen.rank = text("#breakdown");
        seen.after = text("#detail .bars");
        seen.calls = text("#mpi");
        seen.images = document.images.length;
        byId("rank").value = "";
        byId("rank").dispatchEvent(new Event("input"));
        seen.back = text("#breakdown");)");
    EXPECT_EQ(seen.at("bars"), Json::array({"50%", "10%"})) << seen;
    EXPECT_THAT(seen.at("job").get<std::string>(),
                testing::AllOf(HasSubstr("mean of 2 ranks"), HasSubstr("MPI 30.0%")));
    EXPECT_THAT(seen.at("rank").get<std::string>(), testing::AllOf(HasSubstr("in rank 0"), HasSubstr("MPI 50.0%")));
    EXPECT_THAT(seen.at("before").get<std::string>(), HasSubstr("8.000"));
    EXPECT_THAT(seen.at("after").get<std::string>(), Not(HasSubstr("8.000")));
    EXPECT_THAT(seen.at("calls").get<std::string>(), HasSubstr("<img src=x>"));
    EXPECT_EQ(seen.at("images"), 0);
    EXPECT_EQ(seen.at("back"), seen.at("job"));
}

}  // namespace
}  // namespace likwid_auto::test
