// Samples against made-up logs. They are all of time in the kernel, which needs no stack.
#include "tools/collector/sampling/attribution.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/collector/made_record.h"

namespace likwid_auto::collector {
namespace {

using core::Activity;
using core::LoggedState;
using core::ThreadLog;

constexpr std::uint64_t waiting = LoggedState::of_activity(Activity::closing);
constexpr std::uint64_t worker = LoggedState::in_team | LoggedState::of_member(1);

class MadeLogs : public testing::Test {
protected:
    MadeLogs() {
        team_ = record_.region(core::RegionKind::parallel);
        logs_ = {record_.writer.append_log(), record_.writer.append_log()};
        finder_.update(record_.writer.header().used_bytes);
        for (std::size_t log = 0; log < logs_.size(); ++log) attribution_.keep_awake(log, UINT64_MAX);
    }

    void write(std::size_t index, std::uint64_t ticks, std::uint64_t state) {
        ThreadLog& log = *logs_[index];
        log[log.newest + 1].ticks = ticks;
        log[log.newest + 1].state = state;
        if (LoggedState{state}.ended() != 0) log.last_ended = log.newest + 1;
        ++log.newest;
    }

    /// Adds a sample, and says what has become of it.
    std::string fate(std::size_t log, std::uint64_t ticks) {
        Attribution attribution(finder_, space_);
        for (std::size_t one = 0; one < logs_.size(); ++one) attribution.keep_awake(one, awake_until_);
        attribution.add({log, ticks, {1, 1}, std::nullopt});
        attribution.settle();
        const SampleSet set = attribution.copy();
        if (set.totals.empty()) return set.unplaced.samples != 0 ? "unplaced" : "dropped";
        const SampleKey key = set.totals.at(0).first;
        const std::string construct = key.construct == SampleKey::still_open ? "open" : std::to_string(key.construct);
        return std::string(key.context == 0 ? "outside " : "team ") + std::string(core::activities[key.activity].name) +
               (key.serial ? " serial" : "") + (key.construct == 0 ? "" : " in " + construct);
    }

    test::MadeRecord record_;
    std::uint64_t team_ = 0;
    std::array<ThreadLog*, 2> logs_{};
    LogFinder finder_{record_.descriptor()};
    AddressSpace space_{0};
    Attribution attribution_{finder_, space_};
    std::uint64_t awake_until_ = UINT64_MAX;
};

TEST_F(MadeLogs, ASampleGoesToTheStateAndTheStretchOfItsMoment) {
    write(0, 100, LoggedState::of_ended(7));
    write(0, 200, team_ | LoggedState::in_team);
    write(0, 250,
          team_ | LoggedState::in_team | LoggedState::of_activity(Activity::barrier) | LoggedState::of_ended(8));
    write(0, 300, team_ | LoggedState::in_team | LoggedState::of_ended(9));
    write(0, 400, 0);
    write(0, 500, LoggedState::paused);
    write(1, 210, team_ | worker);
    write(1, 350, team_ | worker | waiting);
    EXPECT_EQ(fate(0, 99), "unplaced");
    EXPECT_EQ(fate(0, 199), "outside Work serial in 7");
    EXPECT_EQ(fate(0, 200), "team Work in 8");
    EXPECT_EQ(fate(0, 260), "team Barriers");
    EXPECT_EQ(fate(0, 399), "team Work in 9");
    EXPECT_EQ(fate(0, 450), "outside Work serial in open");
    EXPECT_EQ(fate(0, 501), "dropped");
    EXPECT_EQ(fate(1, 360), "team Closing");
    EXPECT_EQ(fate(1, 410), "outside Closing");  // Its team has ended.
}

TEST_F(MadeLogs, CodeIsSerialOnlyWhileNoOtherThreadWorks) {
    write(0, 100, 0);
    write(1, 100, LoggedState::of_activity(Activity::condition));
    write(1, 200, 0);
    EXPECT_EQ(fate(0, 150), "outside Work serial");
    EXPECT_EQ(fate(0, 250), "outside Work");
    awake_until_ = 220;  // The other thread has had no sample since, so it sleeps.
    EXPECT_EQ(fate(0, 250), "outside Work serial");
}

TEST_F(MadeLogs, AThreadThatWorksAloneIsInTheMainThreadsGap) {
    write(0, 100, LoggedState::of_activity(Activity::condition));
    write(1, 100, 0);
    write(0, 300, LoggedState::of_ended(7));
    write(0, 400, team_ | LoggedState::in_team);
    EXPECT_EQ(fate(1, 200), "outside Work serial in 7");
}

TEST_F(MadeLogs, AnOverwrittenEntryIsNeverTakenForAnother) {
    std::mt19937 random(1);
    constexpr std::uint64_t count = 3 * ThreadLog::capacity + 17;
    for (std::uint64_t entry = 1; entry <= count; ++entry) write(0, 10 * entry, entry);
    for (int round = 0; round < 2000; ++round) {
        const std::uint64_t entry = 1 + random() % count;
        const auto found = state_at(*logs_[0], 10 * entry + random() % 10);
        ASSERT_EQ(found.has_value(), entry + ThreadLog::capacity - 2 >= count) << entry;
        ASSERT_TRUE(!found || found->state.context() == entry) << entry;
    }
}

TEST_F(MadeLogs, AScribbledLogGivesNoActivityThatDoesNotExist) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 200; ++round) {
        for (int blot = 0; blot < 100; ++blot) write(0, random(), random());
        logs_[0]->newest = random() >> random() % 64;
        logs_[0]->last_ended = random();
        attribution_.add({0, random(), {1, 1}, std::nullopt});
        attribution_.settle();
    }
    const SampleSet set = attribution_.copy();
    EXPECT_GT(set.unplaced.samples, 0U);
    for (const auto& [key, weight] : set.totals) EXPECT_LT(key.activity, Activity::count);
}

/// Taken apart, the two rings would both count the same time.
TEST(LogFinder, TheEarlyRingsComeTogether) {
    test::MadeRecord record;
    LogFinder finder(record.descriptor());
    const auto count_taken = [&] {
        finder.update(record.writer.header().used_bytes);
        return finder.take_early_samples().size();
    };
    for (int ring = 0; ring < 2; ++ring) {
        record.writer.append(core::EntryType::early_samples, core::EarlySamplesEntry{}, "records");
        EXPECT_EQ(count_taken(), 0U);
    }
    ASSERT_NE(record.writer.append_log(), nullptr);
    EXPECT_EQ(count_taken(), 2U);
    EXPECT_EQ(count_taken(), 0U);
}

}  // namespace
}  // namespace likwid_auto::collector
