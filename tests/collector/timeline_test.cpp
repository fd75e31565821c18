// Where the time of scripted runs goes.
#include "likwid-auto/likwid-auto.h"
#include "tests/collector/scripted_run.h"
#include "tests/collector/times.h"
#include "tools/report/analysis/accounting.h"

namespace likwid_auto::test {
namespace {

using testing::ElementsAre;

TEST_F(Timeline, EachStretchGoesToItsActivity) {
    run_uneven_call();
    const profile::Region region = regions().at(0);
    EXPECT_THAT(thread_times(region), ElementsAre(ThreadTimes{92, 2, 4, 0}, ThreadTimes{24, 32, 30, 8}));
    EXPECT_EQ(team_times(region), (TeamTimes{.work = 58, .imbalance = 34, .lock = 4, .fork = 4, .join = 4}));
}

TEST_F(Timeline, TheBreakdownGivesForkAndJoinToTheRuntime) {
    run_uneven_call();
    profile::Profile stored;
    stored.process.wall_s = 128;
    stored.regions = regions();
    stored.regions.at(0).sync_s = 0;  // The script has no real barrier, so nothing tells why its threads wait.
    const report::Accounting run = report::account(stored, 0);
    std::vector<std::pair<std::string_view, double>> parts;
    for (const report::Slice& slice : report::slices_of(run)) parts.emplace_back(slice.key, slice.seconds);
    using testing::Pair;
    EXPECT_THAT(parts,
                ElementsAre(Pair("serial_s", 28), Pair("work_s", 58), Pair("imbalance_s", 30), Pair("lock_s", 4),
                            Pair("blocked_s", 0), Pair("mpi_s", 0), Pair("runtime_s", 8), Pair("profiler_s", 0)));
    EXPECT_EQ(run.parallel_efficiency, (28 + 92 + 24) / 256.0);
    EXPECT_EQ(run.load_balance, 62 / 92.0);
    EXPECT_EQ(run.speedup_limit, (28 + 92 + 24) / 28.0);
}

TEST_F(Timeline, TasksInTheClosingBarrierAreWorkAndTheirOwnWaitsAreNot) {
    Activity before_task{};
    at(0, start(call, 2));
    at(0, worker, enter(call, 1, 2));
    at(10, worker, reach_end);
    at(20, worker, [&] { before_task = switch_activity(Activity::work); });
    at(25, worker, turn_to(Activity::lock));
    at(28, worker, turn_to(Activity::work));
    at(30, worker, turn_to(Activity::barrier));  // The task waits for its children.
    at(40, worker, turn_to(Activity::work));
    at(45, worker, [&] { switch_activity(before_task); });
    at(50, reach_end);
    at(50, end_launch);
    const profile::Region region = regions().at(0);
    EXPECT_THAT(thread_times(region), ElementsAre(ThreadTimes{50, 0, 0, 0}, ThreadTimes{22, 0, 25, 3}));
    EXPECT_EQ(region.threads.at(1).calls, 1);
}

TEST_F(Timeline, EachStretchHasItsPassesAndTheBusiestThreadCausesItsImbalance) {
    constexpr std::uint64_t ms = 1'000'000;  // Long enough for every pass to be examined.
    static const std::array<char, 3> code{};
    const auto pass = [&](std::uint64_t start, std::uint64_t primary_busy, std::uint64_t worker_busy) {
        const Step arrive_at_barrier = [] { begin_barrier(&code[1]); };
        const Step go_on = [] { end_barrier(Activity::work); };
        at(start * ms, [] { begin_construct({.address = code.data(), .kind = ConstructKind::single}); });
        if (worker_busy < primary_busy) at((start + worker_busy) * ms, worker, arrive_at_barrier);
        at((start + primary_busy) * ms, arrive_at_barrier);
        if (worker_busy > primary_busy) at((start + worker_busy) * ms, worker, arrive_at_barrier);
        at((start + 44) * ms, go_on);
        at((start + 44) * ms, worker, go_on);
    };
    at(0, start(call, 2));
    at(0, worker, enter(call, 1, 2));
    pass(0, 40, 10);
    pass(44, 10, 40);  // The totals are equal, though each pass is uneven.
    at(98 * ms, worker, reach_end);
    at(98 * ms, reach_end);
    at(100 * ms, end_launch);

    const profile::Region region = regions().at(0);
    const auto figures = [](const profile::Construct& one) {
        return std::tuple(one.kind, one.calls, one.time_s / ms, one.wait_s / ms, one.imbalance_s / ms);
    };
    ASSERT_EQ(region.constructs.size(), 2);
    EXPECT_EQ(figures(region.constructs[0]), std::tuple(ConstructKind::single, 2, 88, 38, 30));
    EXPECT_EQ(figures(region.constructs[1]), std::tuple(ConstructKind::stretch, 1, 12, 2, 0));
    EXPECT_DOUBLE_EQ(region.imbalance_s() / ms, 30);
    EXPECT_DOUBLE_EQ(region.runtime_s() / ms, 10);
}

TEST_F(Timeline, ATaskHasItsOwnTimeWithoutThatOfTheTasksInsideIt) {
    static const std::array<char, 2> functions{};
    Displaced outer;
    Displaced nested;
    at(0, start(call, 2));
    at(10, [&] { outer = begin_task({functions.data()}); });
    at(15, turn_to(Activity::barrier));
    at(17, [&] { nested = begin_task({&functions[1]}); });
    at(47, [&] { end_task(nested); });
    at(48, turn_to(Activity::work));
    at(50, [&] { end_task(outer); });
    at(60, end_launch);
    std::vector<std::tuple<std::uint64_t, double, double>> tasks;
    const profile::Region region = regions().at(0);
    for (const profile::Construct& one : region.constructs) {
        if (one.kind == ConstructKind::task) tasks.emplace_back(one.calls, one.time_s, one.wait_s);
    }
    EXPECT_THAT(tasks, ElementsAre(std::tuple(1, 30, 0), std::tuple(1, 7, 3)));
}

TEST_F(Timeline, ATeamOfOneHasNoImbalance) {
    at(0, [&] { call = launch(); });
    at(2, enter(call, 0, 1));
    at(10, reach_end);
    at(40, end_launch);
    const profile::Region region = regions().at(0);
    EXPECT_EQ(team_times(region), (TeamTimes{.work = 8, .fork = 32}));
    EXPECT_EQ(std::pair(region.solo_s, region.outermost_s), std::pair(40.0, 0.0));
}

TEST_F(Timeline, ALockAttemptIsAWaitOnlyIfItSucceeds) {
    at(0, start(call, 1));
    at(10, [] { measured::lock_requested({}); });  // This one fails, of which OMPT says nothing.
    at(30, [] { measured::lock_requested({}); });
    at(35, [] { measured::requested_lock_acquired({.kind = ConstructKind::lock}); });
    at(50, end_launch);
    EXPECT_THAT(thread_times(regions().at(0)), ElementsAre(ThreadTimes{45, 0, 0, 5}));
}

TEST_F(Timeline, AnOuterRegionTakesAnInnerOnesLockWaitsAndCallsTheRestWork) {
    at(0, start(call, 1));
    at(10, start(inner, 1));
    at(12, turn_to(Activity::barrier));
    at(16, turn_to(Activity::lock));
    at(24, turn_to(Activity::work));
    at(30, end_launch);
    at(40, turn_to(Activity::barrier));
    at(41, turn_to(Activity::work));
    at(50, end_launch);
    const auto both = regions();
    EXPECT_THAT(thread_times(both.at(0)), ElementsAre(ThreadTimes{42, 0, 0, 8}));
    EXPECT_THAT(thread_times(both.at(1)), ElementsAre(ThreadTimes{12, 0, 0, 8}));  // A team of one waits for nobody.
    EXPECT_EQ(both.at(1).parent, both.at(0).context);
    EXPECT_TRUE(both.at(1).in_team);
}

TEST_F(Timeline, TheWaitsOfAnInnerRegionThatIsNotMeasuredAreWork) {
    at(0, start(call, 1));
    at(10, [&] { enter_team(*begin_launch({.kind = LaunchRequest::Kind::plumbing}), 0, 1); });
    at(12, turn_to(Activity::lock));
    at(20, turn_to(Activity::work));
    at(30, end_launch);
    at(31, turn_to(Activity::lock));
    at(33, turn_to(Activity::work));
    at(50, end_launch);
    ASSERT_EQ(regions().size(), 1);
    EXPECT_THAT(thread_times(regions().at(0)), ElementsAre(ThreadTimes{48, 0, 0, 2}));
}

TEST_F(Timeline, AMarkerHasAllItsTimeAndMayOverlapAnother) {
    at(0, [] { start_marker("first"); });
    at(5, start(call, 1));
    at(10, [] { start_marker("second"); });
    at(12, turn_to(Activity::lock));
    at(20, turn_to(Activity::work));
    at(25, [] { stop_marker("first"); });
    at(30, end_launch);
    at(42, [] { stop_marker("second"); });
    const auto all = regions();
    EXPECT_EQ(std::tuple(all.at(0).wall_s, all.at(1).wall_s, all.at(2).wall_s), std::tuple(25, 25, 32));
    EXPECT_THAT(thread_times(all.at(1)), ElementsAre(ThreadTimes{17, 0, 0, 8}));
}

TEST_F(Timeline, AMarkerLeavesOutAPauseAndARestartedCall) {
    at(0, [] { start_marker("paused"); });
    at(100, [] { start_marker("paused"); });
    at(110, likwid_auto_collection_stop);
    at(150, likwid_auto_collection_start);
    at(155, likwid_auto_collection_stop);
    at(170, [] { stop_marker("paused"); });
    at(180, likwid_auto_collection_start);
    EXPECT_THAT(thread_times(regions().at(0)), ElementsAre(ThreadTimes{15, 0, 0, 0}));
    EXPECT_EQ(regions().at(0).calls, 1);
}

TEST_F(Timeline, ScopesEndByHandleInAnyOrder) {
    std::array<NamedScope*, 2> handles{};
    const auto begin = [&](std::size_t i, std::string_view name) {
        with_thread(
            [&](Thread& thread) { handles[i] = begin_scope(thread, *add_tag(thread, RegionKind::marker, name)); });
    };
    const auto end = [&](std::size_t i) {
        with_thread([&](Thread& thread) { EXPECT_EQ(end_scope(thread, *handles[i]), nullptr); });
    };
    at(0, [&] { begin(0, "kernel"); });
    at(10, [&] { begin(1, "copy"); });
    at(15, [&] { end(0); });
    at(40, [&] { end(1); });
    const auto both = regions();
    EXPECT_EQ(std::tuple(both.at(0).wall_s, both.at(1).wall_s, both.at(1).parent),
              std::tuple(15, 30, std::optional<int>()));  // It outlives the first, and so is not its child.
}

/// No released kind of named scope splits its waits, so this one borrows the row of parallel regions.
TEST_F(Timeline, TheActivityHoldsOutsideTeamsAndReachesEveryScopeThatSplitsWaits) {
    NamedScope* handle = nullptr;
    at(0, [&] {
        with_thread(
            [&](Thread& thread) { handle = begin_scope(thread, *add_tag(thread, RegionKind::parallel, "split")); });
    });
    at(10, turn_to(Activity::lock));
    at(14, [] { EXPECT_EQ(switch_activity(Activity::work), Activity::lock); });
    at(20, start(call, 1));
    at(22, turn_to(Activity::lock));
    at(25, turn_to(Activity::work));
    at(30, end_launch);
    at(40, turn_to(Activity::barrier));
    at(50, [&] { with_thread([&](Thread& thread) { (void)end_scope(thread, *handle); }); });
    at(60, turn_to(Activity::work));
    EXPECT_THAT(thread_times(regions().at(0)), ElementsAre(ThreadTimes{33, 10, 0, 7}));
    EXPECT_THAT(thread_times(regions().at(1)), ElementsAre(ThreadTimes{7, 0, 0, 3}));
}

/// Keeps the values of some counters in each sample, with times in ticks and -1 for one that was not measured.
class Recorder {
public:
    Recorder(int scope, const std::vector<const char*>& names) : set_(likwid_auto_set_alloc(scope)) {
        for (const char* name : names)
            likwid_auto_set_enable(set_, ids_.emplace_back(likwid_auto_counter_id(scope, name)));
        listener = likwid_auto_listener_alloc(set_, keep, this);
    }
    ~Recorder() {
        likwid_auto_listener_free(listener);
        likwid_auto_set_free(set_);
    }

    likwid_auto_listener* listener;
    std::vector<std::vector<long>> samples;

private:
    static void keep(likwid_auto_listener*, const likwid_auto_sample* sample, void* user) {
        auto& self = *static_cast<Recorder*>(user);
        auto& values = self.samples.emplace_back();
        for (const int id : self.ids_) {
            double seconds = -1e-9;
            likwid_auto_sample_get_double(sample, id, &seconds);
            values.push_back(std::lround(seconds * 1e9));
        }
    }

    likwid_auto_set* set_;
    std::vector<int> ids_;
};

TEST_F(Timeline, ListenersGetTheProfilesNumbers) {
    Recorder threads(LIKWID_AUTO_SCOPE_THREAD, {"work_time", "barrier_time", "lock_time", "wait_time"});
    Recorder teams(LIKWID_AUTO_SCOPE_REGION, {"time", "work_time", "imbalance_time", "lock_time"});
    Recorder totals(LIKWID_AUTO_SCOPE_GLOBAL, {"time", "work_time", "wait_time", "imbalance_time"});
    likwid_auto_set_all_threads_listener(threads.listener);
    likwid_auto_set_all_regions_listener(teams.listener);
    likwid_auto_set_global_listener(totals.listener);
    run_uneven_call();
    at(200, [] { start_marker("heard"); });
    at(207, [] { stop_marker("heard"); });
    EXPECT_THAT(threads.samples,
                ElementsAre(ElementsAre(92, 6, 0, 6), ElementsAre(24, 62, 8, 70), ElementsAre(7, -1, -1, -1)));
    EXPECT_THAT(teams.samples, ElementsAre(ElementsAre(100, 116, 34, 8), ElementsAre(7, 7, -1, -1)));
    EXPECT_THAT(totals.samples, ElementsAre(ElementsAre(100, 116, 76, 34), ElementsAre(100, 116, 76, 34)));
}

TEST_F(Timeline, OverlappingThreadsOfOneRoutineCountTheirTimeOnce) {
    static char routine = 0;
    Recorder lifetimes(LIKWID_AUTO_SCOPE_REGION, {"time"});
    likwid_auto_set_all_regions_listener(lifetimes.listener);
    std::array<std::optional<Worker>, 2> threads;
    const auto create = [&](std::optional<Worker>& thread) {
        auto* creation = expect_thread({&routine, nullptr, &routine}, false);
        thread.emplace().run([&] { (void)thread_started(creation); });
        thread_created(creation, true);
    };
    at(0, [&] { create(threads[0]); });
    at(10, [&] { create(threads[1]); });
    at(30, [&] { threads[0].reset(); });
    at(70, [&] { threads[1].reset(); });
    const profile::Region region = regions().at(0);
    EXPECT_EQ(std::tuple(region.calls, region.wall_s), std::tuple(2, 70));
    EXPECT_THAT(thread_times(region), ElementsAre(ThreadTimes{30, 0, 0, 0}, ThreadTimes{60, 0, 0, 0}));
    EXPECT_THAT(lifetimes.samples, ElementsAre(ElementsAre(30), ElementsAre(60)));
}

}  // namespace
}  // namespace likwid_auto::test
