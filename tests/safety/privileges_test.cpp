// A program that gives up rights stays measured, and its collector writes only where the program itself could.
#include <sys/stat.h>
#include <unistd.h>

#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {
namespace fs = std::filesystem;

class Root : public ::testing::Test {
protected:
    void SetUp() override {
        if (geteuid() != 0) GTEST_SKIP() << "this needs root";
    }

    void TearDown() override {
        EXPECT_EQ(read_file(victim_), "precious");
        EXPECT_EQ(home_.files(), Names{"victim"});
    }

    Outcome measure(mode_t directory_mode, const Arguments& scenario, const Arguments& launcher = {}) const {
        chmod(directory_.path().c_str(), directory_mode);
        const Environment environment = patient({{"LIKWID_FILEPATH", "out"}});
        Outcome outcome = run(launcher + Arguments{safety_subject("sandbox")} + scenario,
                              launcher.empty() ? preloaded(environment) : environment, directory_.path());
        await_collectors(directory_);
        return outcome;
    }

    [[nodiscard]] uid_t owner() const {
        struct stat file {};
        EXPECT_EQ(stat((directory_ / "out.json").c_str(), &file), 0);
        return file.st_uid;
    }

    [[nodiscard]] std::uint64_t calls() const { return read_results(directory_.path()).region("work").calls; }

    const Scratch home_;
    const std::string victim_ = home_.write("victim", "precious");
    const Scratch directory_;
};

TEST_F(Root, TheFilesBecomeThoseOfTheNewUser) {
    for (const mode_t mode : {0777U, 01777U}) {
        EXPECT_EQ(measure(mode, {"gives_up_root", victim_}).status, 0);
        EXPECT_EQ(directory_.files(), (Names{"out", "out.json"}));
        EXPECT_EQ(owner(), 65534U);
        EXPECT_EQ(calls(), 15U);
    }
}

TEST_F(Root, ADirectoryThatItMayNoLongerWriteKeepsTheCallsUntilThen) {
    for (const Arguments& ending : {Arguments{}, Arguments{"crash"}}) {
        const Outcome outcome = measure(0755, Arguments{"gives_up_root", victim_} + ending);
        EXPECT_EQ(outcome.status, ending.empty() ? 0 : 128 + SIGABRT);
        EXPECT_THAT(outcome.err, HasSubstr("has given up privileges, so it cannot write"));
        EXPECT_EQ(calls(), 10U);
    }
}

TEST_F(Root, TheLauncherStillReportsEveryCall) {
    const Outcome outcome = measure(0755, {"gives_up_root", victim_}, {built("bin/likwid-auto")});
    EXPECT_THAT(outcome.out, ::testing::ContainsRegex("work [^\n]* parallel [^\n]* 15 ")) << outcome.err;
    EXPECT_EQ(calls(), 10U);
}

TEST_F(Root, AProgramThatCanTakeRootBackKeepsItsProfile) {
    EXPECT_EQ(measure(0755, {"gives_up_root_for_a_while", victim_}).status, 0);
    EXPECT_EQ(calls(), 15U);
}

TEST_F(Root, AfterChrootAPathMeansWhatItDoesToTheProgram) {
    const Scratch jail;
    fs::create_directories(jail.path() / home_.path().relative_path());
    EXPECT_EQ(measure(0755, {"changes_root", jail.path(), victim_}).status, 0);
    EXPECT_THAT(read_results(jail.path().string() + victim_).calls("marker"),
                ::testing::Contains(::testing::Pair(::testing::_, 10U)));
    EXPECT_EQ(calls(), 10U);
}

TEST_F(Root, RegionsAreNamedIfItIsGivenUpBeforeTheFirst) {
    const MovedTree tree;
    fs::copy_file(safety_subject("sandbox"), tree.root / "sandbox");
    chmod(directory_.path().c_str(), 0777);
    run({tree.root / "sandbox", "gives_up_root_first"}, patient({{"LD_PRELOAD", tree.library}}), directory_.path());
    EXPECT_EQ(calls(), 10U);
}

TEST(Restrictions, OurRecordUsesNoneOfTheMemoryThatTheProgramMayLock) {
    const Arguments command{safety_subject("sandbox"), "locks_its_memory"};
    if (!allowed(command)) GTEST_SKIP() << "too little memory may be locked here";
    EXPECT_EQ(Compared(command).outcome.status, 0);
}

TEST(Restrictions, TimesStayRightWithoutTheTimeStampCounter) {
    const Arguments command{safety_subject("sandbox"), "forbids_the_time_stamp_counter"};
    if (!allowed(command)) GTEST_SKIP() << "this CPU has no PR_SET_TSC";
    const Compared run(command);
    const Results results = run.results();
    EXPECT_EQ(results.region("work").calls, 10U);
    EXPECT_GT(results.region("asleep").wall_s, 0.049);
    EXPECT_LT(results.region("asleep").wall_s, results.wall_s.value());
}

}  // namespace
}  // namespace likwid_auto::test
