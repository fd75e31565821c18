// A forked child neither hangs on a lock that it inherited, nor is measured twice.
#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {

TEST(Forks, AChildTakesNoLockThatAVanishedThreadHeld) {
    for (const auto& [scenario, children] : Calls{{"during_iteration", 1}, {"during_dlopen", 40}}) {
        SCOPED_TRACE(scenario);
        const Compared run({safety_subject("forks"), scenario}, {{"LIKWID_AUTO_CALLERS", "2"}});
        EXPECT_EQ(run.outcome.status, 0);
        const Results results = run.results();
        EXPECT_EQ(results.calls("parallel"), (Calls{{"work", 2 * children}}));
        EXPECT_EQ(results.calls("marker"), (Calls{{"child", 3 * children}}));
        EXPECT_EQ(results.calls("thread")["in_child"], children);
    }
}

TEST(Forks, AThreadFromAnEarlierForkHandlerIsInTheChildsOneProfile) {
    const Compared run({safety_subject("forks"), "with_an_early_handler"});
    const Results results = run.results();
    EXPECT_EQ(results.process_count, 2U);
    EXPECT_EQ(results.calls("thread"), (Calls{{"background", 1}, {"in_child", 1}}));
    EXPECT_EQ(results.calls("marker"), (Calls{{"child", 3}, {"parent", 1}}));
}

TEST(Forks, ANewPidNamespaceIsLeftToTheProgramsOwnChild) {
    const Arguments as_root{"unshare", "--map-root-user"};
    if (!allowed(as_root + Arguments{"--pid", "true"})) GTEST_SKIP() << "pid namespaces are not allowed here";
    const Compared run(as_root + Arguments{safety_subject("forks"), "into_a_pid_namespace"});
    EXPECT_EQ(run.outcome.status, 0);
    EXPECT_THAT(run.outcome.err, HasSubstr("new pid namespace"));
    EXPECT_EQ(run.results().calls("marker")["parent"], 1U);
}

}  // namespace
}  // namespace likwid_auto::test
