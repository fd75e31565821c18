// The accounting with many threads at once, driven directly, so that ThreadSanitizer can watch it. It finds no
// collector from its directory, so the core measures with its built-in plan.
#include <gtest/gtest.h>

#include <random>
#include <sstream>
#include <thread>

#include "core/markers/markers.h"
#include "core/regions/teams.h"
#include "core/regions/thread_life.h"
#include "core/session/results.h"
#include "tests/support/command.h"

namespace likwid_auto::core {
namespace {

void region_body() {}

/// Each call has new threads, as with libgomp when the team size changes.
void run_region(std::uint32_t team_size) {
    Fork* launch = begin_launch({.code = reinterpret_cast<const void*>(region_body)});
    ASSERT_NE(launch, nullptr);
    const auto member = [&](std::uint32_t number) {
        enter_team(*launch, number, team_size);
        for (int i = 0; i < 10; ++i) {
            EXPECT_EQ(start_marker("inside"), 0);
            switch_activity(switch_activity(Activity::lock));
            EXPECT_EQ(stop_marker("inside"), 0);
        }
        arrive();
    };
    std::vector<std::jthread> workers;
    for (std::uint32_t number = 1; number < team_size; ++number) workers.emplace_back(member, number);
    member(0);
    workers.clear();
    end_launch();
}

/// The calls of all rows of the regions whose tags start with `prefix`.
std::uint64_t calls_in(const std::string& marker_file, const std::string& prefix) {
    std::istringstream lines(marker_file);
    std::string line;
    std::getline(lines, line);
    std::vector<bool> wanted;
    std::uint64_t total = 0;
    while (std::getline(lines, line)) {
        std::size_t region = 0;
        std::uint64_t calls = 0;
        int unused = 0;
        if (line.find(':') != std::string::npos) {
            wanted.push_back(line.substr(line.find(':') + 1).starts_with(prefix));
        } else if (std::istringstream(line) >> region >> unused >> unused >> calls && wanted.at(region)) {
            total += calls;
        }
    }
    return total;
}

TEST(Accounting, ConcurrentTeamsAndMarkersAddUp) {
    const test::Scratch scratch;
    std::filesystem::current_path(scratch.path());
    setenv("LIKWID_FILEPATH", (scratch / "gone/at-exit.txt").c_str(), 1);
    init_markers();
    constexpr int launchers = 3;
    constexpr int calls = 100;
    {
        std::vector<std::jthread> threads;
        threads.reserve(launchers);
        for (int launcher = 0; launcher < launchers; ++launcher) {
            threads.emplace_back([] {
                for (int call = 0; call < calls; ++call) {
                    const std::string tag = "outer" + std::to_string(call % 7);
                    start_marker(tag);
                    run_region(call % 2 == 0 ? 4 : 2);
                    stop_marker(tag);
                }
            });
        }
    }
    ASSERT_EQ(write_marker_file(scratch / "out.txt"), 0);
    const std::string file = test::read_file(scratch / "out.txt");
    EXPECT_EQ(calls_in(file, "outer"), launchers * calls);
    EXPECT_EQ(calls_in(file, "accounting_test+0x"), launchers * calls * 3);
    EXPECT_EQ(calls_in(file, "inside"), launchers * calls * 3 * 10);
}

TEST(Row, AReaderNeverSeesHalfACall) {
    ThreadRow row;
    constexpr std::uint64_t calls = 300'000;
    const std::jthread writer([&] {
        for (std::uint64_t call = 0; call < calls; ++call)
            row.add({.calls = 1, .span = 3, .lost_calls = 5, .extremes = {}}, {});
    });
    for (ThreadTotals seen; seen.calls != calls;) {
        ThreadTotals read;
        if (!row.read(read, {})) continue;
        ASSERT_GE(read.calls, seen.calls);
        ASSERT_EQ(read.span, 3 * read.calls);
        ASSERT_EQ(read.lost_calls, 5 * read.calls);
        seen = read;
    }
}

TEST(Site, NeverCountsATimeTwiceWhenThreadsComeOutOfOrder) {
    Site site;
    for (int call = 0; call < 3; ++call) site.calls.call_began(0);
    std::uint64_t busy = site.calls.call_ended(200);
    busy += site.calls.call_ended(100);  // Its thread read the clock first, and then lost its CPU.
    busy += site.calls.call_ended(300);
    EXPECT_EQ(busy, 300);
}

TEST(Concurrency, AgreesWithAModelForAnySteps) {
    std::mt19937 random(12);
    Concurrency sums;
    Concurrency::Cells expected{};
    std::uint64_t now = 500;
    sums.start(now);
    std::array<std::size_t, 3> counts{1, 0, 0};  // The main thread, others, teams.
    constexpr std::array<std::size_t, 3> most{1, 40, 2};
    constexpr std::array units{Concurrency::main_thread, Concurrency::other_thread, Concurrency::team};
    for (int step = 0; step < 5000; ++step) {
        const std::uint64_t length = random() % 100;
        const std::size_t first = counts[0] != 0 ? Concurrency::cells_with_main : Concurrency::cells_without_main;
        expected.at(counts[2] != 0 ? Concurrency::team_cell : first + std::min(counts[1], Concurrency::most_others)) +=
            length;
        const std::size_t which = random() % 3;
        const bool up = counts.at(which) == 0 || (counts.at(which) < most.at(which) && random() % 2 == 0);
        counts.at(which) = up ? counts.at(which) + 1 : counts.at(which) - 1;
        sums.change(up ? units.at(which) : -units.at(which), now += length);
    }
    Concurrency::Cells cells{};
    ASSERT_TRUE(sums.read(500, now, cells));
    EXPECT_EQ(cells, expected);
}

TEST(Site, CountsOverlappingCallsOnce) {
    Site site;
    EXPECT_TRUE(site.calls.call_began(100));
    EXPECT_FALSE(site.calls.call_began(120));
    std::uint64_t busy = site.calls.call_ended(150);
    busy += site.calls.call_ended(200);
    EXPECT_TRUE(site.calls.call_began(1000));
    busy += site.calls.call_ended(1005);
    EXPECT_EQ(busy, 105);
}

}  // namespace
}  // namespace likwid_auto::core
