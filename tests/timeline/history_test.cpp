// The history, from made-up readings and steps.
#include <gmock/gmock.h>

#include <random>

#include "tests/report/made_run.h"
#include "tools/collector/recording/history_log.h"

namespace likwid_auto::test {
namespace {

TEST(HistoryLog, KeepsAtMost100StepsAndTheMostMemoryOfEach) {
    std::mt19937_64 random(16);
    collector::HistoryLog log;
    collector::HistoryReading reading;
    reading.cpu_ns = 0;
    // A week, with readings that come late by up to 3 ms.
    for (int count = 0; reading.age_ns < std::uint64_t{7} * 86'400'000'000'000; ++count) {
        reading.age_ns = log.due_ns() + random() % 3'000'000;
        reading.resident_bytes = count == 33 ? 999 : 1;
        log.add(reading);
        const auto kept = log.readings(reading);
        ASSERT_LE(kept.size(), profile::History::most_steps);
        ASSERT_GE(kept.size(), std::min(count, 45));
        ASSERT_EQ(std::ranges::max(kept, {}, &collector::HistoryReading::resident_bytes).resident_bytes,
                  count < 33 ? 1 : 999);
        ASSERT_LT(count, 2000);
    }
}

TEST(HistoryLog, AWaitThatStillLastsIsCounted) {
    using core::ClockState;
    core::ActivityClock clock;
    clock.sums[ClockState::index_of(core::ClockPlace::team, core::Activity::work)].set(300);
    clock.state.set(ClockState::at_work(core::ClockPlace::team, 4).doing(ClockState::lock_request).bits);
    clock.since.set(1000);
    collector::HistoryReading reading;
    reading.add(clock, 5001);
    EXPECT_EQ(reading.team[core::Category::work], 300);
    EXPECT_EQ(reading.team[core::Category::lock], 1000);
}

/// 4 s of serial code, and then 6 s of a team whose second thread works a third as long.
MadeRun with_two_steps(std::optional<int> rank = std::nullopt) {
    MadeRun made(10, rank);
    made.parallel("sweep", {6, 2}).join_s = 0.5;
    made.see_inside(12);
    made.stored.usage->system_s = 0.25;
    made.stored.history = {{{4, 4, 1e6, {.with_main = {4}, .without_main = {}}},
                            {10, 8, 3e6, {.teams_s = 6, .with_main = {}, .without_main = {}}, {{4}}, 100}},
                           3.5e6};
    return made;
}

TEST(History, ItsStepsHaveThePartsOfTheBreakdown) {
    const Json report = json_of({with_two_steps()});
    const Json& steps = report.at("history");
    EXPECT_EQ(each(steps, "end_s"), Json({4, 10}));
    EXPECT_EQ(each(steps, "resident_bytes"), Json({1000000, 3000000}));
    EXPECT_EQ(each(steps, "busy_cpus"), Json({1, 8.0 / 6}));
    EXPECT_EQ(each(each(steps, "parts"), "serial_s"), Json({4, 0}));
    EXPECT_EQ(each(each(steps, "parts"), "imbalance_s"), Json({0, 1.5}));
    for (const auto& [key, total_s] : report.at("accounting").at("parts").items())
        EXPECT_NEAR(steps[0]["parts"][key].get<double>() + steps[1]["parts"][key].get<double>(), total_s.get<double>(),
                    1e-9)
            << key;
    EXPECT_THAT(report_of({with_two_steps()}), testing::HasSubstr("peak memory 3.50 MB, system time 0.250 s"));
    EXPECT_EQ(json_of({MadeRun()}).at("history"), Json::array());
}

TEST(History, ALaunchThatAReadingTookForSerialCodeIsPutRight) {
    MadeRun made = with_two_steps();
    made.stored.history->steps[0].end_s = made.stored.history->steps[0].times.with_main[0] = 4.25;
    EXPECT_EQ(each(each(json_of({made}).at("history"), "parts"), "serial_s"), Json({4, 0}));
}

TEST(History, NoStepHasMoreBusyCpusThanThereAre) {
    MadeRun made = with_two_steps();
    made.stored.history->steps[1].cpu_s = 26;
    EXPECT_EQ(each(json_of({made}).at("history"), "busy_cpus"), Json({1.5, 4}));
}

TEST(History, AJobHasTheMeanPartsAllCpusAndTheMostMemory) {
    std::vector<MadeRun> ranks{with_two_steps(0), with_two_steps(1)};
    for (MadeRun& rank : ranks)
        rank.stored.mpi = {.rank = *rank.stored.process.rank,
                           .size = 2,
                           .rows = {{{"MPI_Finalize", ""}}},
                           .channels = {},
                           .open_calls = {}};
    ranks[1].stored.history = {{{10, 10, 2e6, {.with_main = {10}, .without_main = {}}, {}, 0, 5}}, 9e6};
    const Json steps = json_of(ranks).at("history");
    EXPECT_EQ(each(each(steps, "parts"), "mpi_s"), Json({1, 1.5}));
    EXPECT_EQ(each(each(steps, "parts"), "serial_s"), Json({3, 1.5}));
    EXPECT_EQ(steps.at(0).at("busy_cpus"), 2);
    EXPECT_EQ(each(steps, "resident_bytes"), Json({2000000, 3000000}));
    EXPECT_THAT(report_of(ranks), testing::HasSubstr("peak memory 9.00 MB in rank 1"));
}

}  // namespace
}  // namespace likwid_auto::test
