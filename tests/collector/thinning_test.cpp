// Scripted runs whose waits and tasks are too short to measure in full. The script stands in for the collector's pulse.
#include <random>

#include "tests/collector/scripted_run.h"

namespace likwid_auto::test {
namespace {

constexpr std::uint64_t us = 1000;
constexpr std::uint64_t ms = 1000 * us;

testing::Matcher<double> within(double share, std::uint64_t truth) {
    return testing::DoubleNear(static_cast<double>(truth), share * static_cast<double>(truth));
}

/// The calling thread is thread 0 of a team of two.
class Thinning : public Timeline {
protected:
    void SetUp() override {
        pass(0);
        with_thread(set_prices);
        running_process()->may_thin = true;  // The built-in plan is exact.
        enter_team(*(call = launch()), 0, 2);
    }

    void TearDown() override {
        running_process()->record.header().pulse.beat = 0;
        running_process()->may_thin = false;
    }

    /// The fake clock stands still in our own code, so the costs are only what makes the governor act.
    static void set_prices(Thread& thread) {
        thread.instruments.costs = {.change = 6, .counted_change = 1};
        thread.instruments.microsecond = us;
        thread.instruments.kernel_sample_cost = 0;
        thread.lap_state.watch.attach(thread.process->record.header(), us);
    }

    void pass(std::uint64_t length) {
        at(now += length, [] {});
        if (!has_pulse || now < next_beat) return;
        next_beat = now - now % (Pulse::period_us * us) + Pulse::period_us * us;
        running_process()->record.header().pulse.beat = ticks() - now % (Pulse::period_us * us);
    }

    /// From half of `mean` to one and a half times.
    std::uint64_t about(std::uint64_t mean) { return mean / 2 + random() % (mean + 1); }

    void take_lock(std::uint64_t work, std::uint64_t wait, std::size_t site = 0) {
        const LockCall lock{&sites.at(site), ConstructKind::critical};
        pass(work);
        const Activity before = await_lock(lock);
        pass(wait);
        lock_acquired(lock, before);
        waited.at(site) += wait;
    }

    void run_task(std::uint64_t length) {
        const Displaced displaced = begin_task({&sites[2]});
        pass(length);
        end_task(displaced);
        in_tasks += length;
    }

    profile::Region finish() {
        arrive();
        end_launch();
        return regions().at(0);
    }

    static profile::Construct construct(const profile::Region& region, ConstructKind kind, std::size_t place = 0) {
        std::vector<profile::Construct> found = region.constructs;
        std::erase_if(found, [&](const profile::Construct& one) { return one.kind != kind; });
        return found.at(place);
    }

    static inline std::array<std::uint64_t, 3> sites{};
    std::mt19937_64 random{17};
    std::uint64_t now = 0;
    std::uint64_t next_beat = 0;
    bool has_pulse = true;
    std::array<std::uint64_t, 2> waited{};
    std::uint64_t in_tasks = 0;
};

TEST_F(Thinning, MostShortWaitsAreOnlyCountedAndEachSiteKeepsItsOwnTime) {
    for (int i = 0; i < 50'000; ++i) {
        take_lock(about(200), about(300), 0);
        take_lock(about(200), about(100), 1);
    }
    const profile::Region region = finish();
    EXPECT_GT(region.untimed, 80'000U);
    for (const std::size_t site : {0U, 1U}) {
        const profile::Construct lock = construct(region, ConstructKind::critical, site);
        EXPECT_EQ(lock.calls, 50'000U);
        EXPECT_TRUE(lock.estimated);
        EXPECT_THAT(lock.wait_s, within(0.05, waited.at(site)));
    }
    const auto& seconds = region.threads.at(0).seconds;
    EXPECT_THAT(seconds[Activity::lock], within(0.03, waited[0] + waited[1]));
    EXPECT_EQ(seconds.sum(), now);
    EXPECT_EQ(region.wall_s, now);
}

TEST_F(Thinning, ARareLongWaitIsNotLostAndLongWorkIsNoWait) {
    for (int i = 1; i <= 100'000; ++i)
        take_lock(i % 30'000 == 0 ? 90 * ms : about(250), i % 23'000 == 0 ? 20 * ms : 20);
    const profile::Region region = finish();
    EXPECT_GT(region.untimed, 80'000U);
    EXPECT_THAT(region.threads.at(0).seconds[Activity::lock], within(0.01, waited[0]));
    EXPECT_THAT(construct(region, ConstructKind::critical).wait_s, within(0.01, waited[0]));
}

TEST_F(Thinning, WaitsThatAreTooShortForThePulseAndTooRareForTheDrawAreFound) {
    for (int i = 1; i <= 400'000; ++i) take_lock(about(250), random() % 4000 == 0 ? about(600 * us) : 20);
    EXPECT_THAT(finish().threads.at(0).seconds[Activity::lock], within(0.1, waited[0]));
}

TEST_F(Thinning, ASiteThatTurnsSlowIsNoticed) {
    for (int i = 0; i < 50'000; ++i) take_lock(about(250), 20);
    for (int i = 0; i < 5000; ++i) take_lock(about(250), about(20 * us));
    EXPECT_THAT(finish().threads.at(0).seconds[Activity::lock], within(0.05, waited[0]));
}

TEST_F(Thinning, WithoutThePulseEveryWaitIsTimed) {
    has_pulse = false;
    running_process()->record.header().pulse.beat = 0;
    for (int i = 1; i <= 50'000; ++i) take_lock(about(250), i == 49'000 ? 3 * ms : about(200));
    const profile::Region region = finish();
    EXPECT_EQ(region.untimed, 0U);
    EXPECT_THAT(region.threads.at(0).seconds[Activity::lock], within(0.03, waited[0]));
}

TEST_F(Thinning, ACollectorThatHasStoppedIsNoticed) {
    for (int i = 0; i < 10'000; ++i) take_lock(about(250), 20);
    has_pulse = false;
    for (int i = 1; i <= 100'000; ++i) take_lock(about(250), i == 90'001 ? 50 * ms : 20);
    EXPECT_THAT(finish().threads.at(0).seconds[Activity::lock], within(0.02, waited[0]));
}

TEST_F(Thinning, WaitsThatAreCheapToMeasureStayExact) {
    for (int i = 0; i < 10'000; ++i) take_lock(about(2 * us), about(200));
    const profile::Region region = finish();
    EXPECT_EQ(region.untimed, 0U);
    EXPECT_EQ(region.threads.at(0).seconds[Activity::lock], waited[0]);
    EXPECT_FALSE(construct(region, ConstructKind::critical).estimated);
}

TEST_F(Thinning, ATeamsBarriersStayExact) {
    for (int i = 1; i <= 20'000; ++i) {
        const std::uint64_t wait = i % 7001 == 0 ? ms : about(200);
        pass(about(300));
        const Activity before = begin_barrier(&sites[0]);
        pass(wait);
        end_barrier(before);
        waited[0] += wait;
    }
    const profile::Region region = finish();
    EXPECT_EQ(region.untimed, 0U);
    EXPECT_EQ(region.threads.at(0).seconds[Activity::barrier], waited[0]);
    EXPECT_EQ(construct(region, ConstructKind::stretch).calls, 20'000U);
    EXPECT_EQ(construct(region, ConstructKind::stretch).primary_s, now - waited[0]);
}

TEST_F(Thinning, TasksInATaskwaitAreWorkWithoutTheirLocks) {
    std::uint64_t idle = 0;
    for (int i = 0; i < 50'000; ++i) {
        pass(100);
        const Activity before = switch_activity(Activity::barrier);
        const std::uint64_t before_task = about(200);
        pass(before_task);
        const Displaced displaced = begin_task({&sites[2]});
        take_lock(400, about(150));
        end_task(displaced);
        pass(100);
        switch_activity(before);
        idle += before_task + 100;
    }
    const profile::Region region = finish();
    EXPECT_GT(region.untimed, 100'000U);
    const profile::Construct task = construct(region, ConstructKind::task);
    EXPECT_EQ(task.calls, 50'000U);
    EXPECT_THAT(task.time_s, within(0.05, 50'000 * 400UL));
    EXPECT_THAT(task.wait_s, within(0.05, waited[0]));
    EXPECT_THAT(region.threads.at(0).seconds[Activity::barrier], within(0.1, idle));
    EXPECT_THAT(region.threads.at(0).seconds[Activity::lock], within(0.05, waited[0]));
}

// Nothing tells a worker that its team has ended.
TEST_F(Thinning, AWorkersTasksInTheClosingBarrierAreWorkAndTheTimeAfterTheTeamIsNot) {
    worker.run([&] {
        with_thread(set_prices);
        enter_team(*call, 1, 2);
        arrive();
        for (int i = 1; i <= 50'000; ++i) {
            pass(about(200));
            run_task(i == 40'000 ? 15 * ms : about(500));
        }
    });
    const std::uint64_t team_time = now;
    arrive();
    end_launch();
    pass(3 * ms);
    enter_team(*(call = launch()), 0, 2);
    worker.run(enter(call, 1, 2));
    worker.run(reach_end);
    const profile::Region region = finish();
    EXPECT_GT(region.untimed, 60'000U);
    EXPECT_EQ(construct(region, ConstructKind::task).calls, 50'000U);
    EXPECT_THAT(construct(region, ConstructKind::task).time_s, within(0.03, in_tasks));
    EXPECT_THAT(region.threads.at(1).work_s(), within(0.03, in_tasks));
    EXPECT_EQ(region.threads.at(1).seconds.sum(), team_time);
}

}  // namespace
}  // namespace likwid_auto::test
