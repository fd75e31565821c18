// Threads are pinned to the CPUs that the list names, and are left alone if there is no list.
#include <sched.h>

#include "tests/preload/subjects.h"

namespace likwid_auto::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The tests are written for two CPUs, A and B.
class Pinning : public OnRuntime {
protected:
    void SetUp() override {
        cpu_set_t mask;
        sched_getaffinity(0, sizeof mask, &mask);
        for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
            if (CPU_ISSET(cpu, &mask)) cpus_.push_back(std::to_string(cpu));
        }
        if (cpus_.size() < 2) GTEST_SKIP() << "pinning needs two CPUs";
    }

    [[nodiscard]] std::string on_cpus(const std::string& pattern) const {
        std::string text;
        for (const char letter : pattern)
            text += letter == 'A' ? cpus_[0] : letter == 'B' ? cpus_[1] : std::string(1, letter);
        return text;
    }

    [[nodiscard]] std::string places(const Arguments& arguments, const std::string& list,
                                     Environment environment = {}) const {
        if (!list.empty()) environment["LIKWID_THREADS"] = on_cpus(list);
        const Outcome outcome = run(arguments, preloaded(passive(environment)));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.out;
    }

private:
    std::vector<std::string> cpus_;
};
INSTANTIATE_TEST_SUITE_P(Runtimes, Pinning, testing::Values("gcc", "clang"), runtime_name);

TEST_P(Pinning, TheListGivesPlacesAndTeamSize) {
    EXPECT_EQ(places({program("pinning"), "team"}, "B,A,B"), on_cpus("B A B "));
    EXPECT_EQ(places({program("pinning"), "sleeper_first"}, "B,B,A,B,A"), on_cpus("B B A B A "));
    EXPECT_EQ(places({"sh", "-c", "\"$0\" team; exec \"$0\" team", program("pinning")}, "A,B,B"),
              on_cpus("A B B A B B "));
}

TEST_P(Pinning, TheUsersTeamSizeWins) {
    EXPECT_EQ(places({program("pinning"), "team"}, "B,A", {{"OMP_NUM_THREADS", "3"}}), on_cpus("B A B "));
    EXPECT_EQ(places({program("pinning"), "own_team_size"}, "B,A,A"), on_cpus("B A "));
    EXPECT_EQ(places({subject("pinning_clang"), "intels_team_size"}, "B,A,A"), on_cpus("B A "));
}

TEST_P(Pinning, TheProfileSaysWhereThreadsRan) {
    const Profiled profiled({program("pinning"), "team"}, passive({{"LIKWID_THREADS", on_cpus("B,A")}}));
    EXPECT_THAT(of_threads(profiled.results().region("team"), &ThreadResult::cpu),
                ElementsAre(std::stoi(on_cpus("B")), std::stoi(on_cpus("A"))));
}

TEST_P(Pinning, ARuntimeThatComesLateGetsTheWholeList) {
    EXPECT_EQ(places({subject("host"), program("plugin"), "print_team"}, "A,B,A"), "3 3\n");
}

TEST_P(Pinning, NewThreadsTakeTheOldOnesPlacesAndRows) {
    const Profiled profiled({program("pinning"), "alternating_sizes"},
                            passive({{"LIKWID_THREADS", on_cpus("B,A,A,B")}}));
    EXPECT_EQ(profiled.outcome.out, on_cpus("B A A B ")) << profiled.outcome.err;
    const Results results = profiled.results();
    EXPECT_THAT(of_threads(results.region("alternating_sizes"), &ThreadResult::calls),
                ElementsAre(3000, 3000, 1500, 1500));
    EXPECT_EQ(results.region("pinning_" + GetParam()).threads.size(), 4);
}

TEST_P(Pinning, NeverLeavesTheMask) {
    const Arguments confined{"taskset", "-c", on_cpus("B"), program("pinning"), "team"};
    EXPECT_EQ(places(confined, "N:0"), on_cpus("B "));
    for (const std::string& list : {on_cpus("A,B"), std::string("N:0-1")}) {
        const Outcome outcome = run(confined, preloaded({{"LIKWID_THREADS", list}}));
        EXPECT_EQ(outcome.out, on_cpus("B "));
        EXPECT_EQ(count_occurrences(outcome.err, "LIKWID_THREADS"), 1) << outcome.err;
    }
}

TEST_P(Pinning, StrictStopsAtABadSetting) {
    const Profiled profiled({program("pinning"), "team"}, {{"LIKWID_THREADS", "S99:0"}, {"LIKWID_AUTO_STRICT", "1"}});
    EXPECT_EQ(profiled.outcome.status, 2);
    EXPECT_EQ(profiled.outcome.out, "");
    EXPECT_THAT(profiled.outcome.err, HasSubstr("LIKWID_THREADS"));
}

TEST_P(Pinning, MasksAreAsWithoutUsUnlessAsked) {
    EXPECT_EQ(places({program("pinning"), "team"}, ""), run({program("pinning"), "team"}).out);
    const Environment own_places{
        {"OMP_PLACES", on_cpus("{A},{B}")}, {"OMP_PROC_BIND", "close"}, {"OMP_NUM_THREADS", "2"}};
    EXPECT_EQ(places({program("pinning"), "team"}, "B,A", own_places), on_cpus("A B "));
}

TEST_P(Pinning, OtherThreadsFollowInOrderOfCreation) {
    EXPECT_EQ(places({program("pinning"), "plain_threads"}, "A,B"), on_cpus("B A B A A "));
    EXPECT_EQ(places({program("pinning"), "plain_threads"}, "A,B", {{"LIKWID_SKIP", "0x2"}}), on_cpus("B * A B A "));
}

TEST_P(Pinning, AThreadsLifeIsARegion) {
    const Results results = measure({program("pinning"), "plain_threads"});
    EXPECT_EQ(results.calls("thread"), (Calls{{"placed_thread", 3}, {"c11_thread", 1}}));
    EXPECT_THAT(of_threads(results.region("placed_thread"), &ThreadResult::thread), ElementsAre(1, 2, 3));
    SKIP_WITHOUT_PERF_EVENT();
    const auto events = of_threads(results.region("placed_thread"), &ThreadResult::events);
    for (std::size_t i = 0; i < events.size(); ++i)
        EXPECT_NEAR(events[i].at("page-faults").value(), 1000.0 * static_cast<double>(i + 1), 20);
    EXPECT_NEAR(results.region("pinning_" + GetParam()).events.at("page-faults").value(), 6100, 100);
}

}  // namespace
}  // namespace likwid_auto::test
