// Neither the record nor a shared directory is to be trusted.
#include <sys/stat.h>
#include <unistd.h>

#include "core/record/record.h"
#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {
namespace fs = std::filesystem;

/// Without sampling, the blots fall on the regions' entries. With it they fall on a thread's log.
TEST(Trust, AScribbledRecordHarmsNeitherTheProgramNorTheCollector) {
    int noticed = 0;
    for (int seed = 0; seed < 80 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const bool sampled = seed >= 60;
        const Compared run({safety_subject("endings_gcc"), "scribbles", std::to_string(seed % 60),
                            std::to_string(core::first_entry_offset)},
                           {{"LIKWID_FILEPATH", "out"}, {"LIKWID_AUTO_SAMPLING", sampled ? "5000" : "0"}});
        EXPECT_EQ(run.outcome.out, "survived\n");
        EXPECT_EQ(run.directory.files(), (Names{"out", "out.json"})) << run.outcome.err;
        const Results results = run.results();
        EXPECT_THAT(results.notes, Not(HasSubstr("this is a checkpoint")));
        const bool damaged = results.notes.find("overwrote") != std::string::npos;
        EXPECT_TRUE(damaged || seed >= 2);
        EXPECT_FALSE(damaged && results.complete);
        noticed += damaged ? 1 : 0;
    }
    EXPECT_GT(noticed, 40);
}

TEST(Trust, APlantedSymbolicLinkIsReplacedAndNeverFollowed) {
    const MovedTree without_collector;
    fs::remove(without_collector.collector);
    for (const std::string& library : {built("lib/liblikwid_auto.so"), without_collector.library}) {
        const Scratch home;
        const Scratch shared;
        const std::string victim = home.write("victim", "precious");
        fs::create_symlink(victim, shared / "out");
        fs::create_symlink(home / "not yet there", shared / "out.json");
        run({safety_subject("endings_gcc"), "plain"}, patient({{"LD_PRELOAD", library}, {"LIKWID_FILEPATH", "out"}}),
            shared.path());
        EXPECT_EQ(read_file(victim), "precious");
        EXPECT_EQ(home.files(), Names{"victim"});
        EXPECT_EQ(read_results(shared.path()).process_count, 1U);
    }
}

TEST(Trust, AnotherUsersFilesInASharedDirectoryDoNotCostUsTheProfile) {
    if (geteuid() != 0) GTEST_SKIP() << "this needs two users";
    const Scratch home;
    const Scratch shared;
    const std::string victim = home.write("victim", "precious");
    chmod(home.path().c_str(), 0777);
    chmod(victim.c_str(), 0666);
    fs::create_symlink(victim, shared / "out");
    fs::create_symlink(victim, shared / "out.2.json");
    const Outcome outcome = MovedTree().run_as_user({}, shared, {{"LIKWID_FILEPATH", "out"}});
    EXPECT_THAT(outcome.err, HasSubstr("wrote out.3;"));
    EXPECT_EQ(shared.files(), (Names{"out", "out.2.json", "out.3", "out.3.json"}));
    EXPECT_EQ(read_file(victim), "precious");
}

TEST(Trust, AnotherUsersSettingsFileIsIgnored) {
    if (geteuid() != 0) GTEST_SKIP() << "this needs two users";
    const Scratch shared;
    ASSERT_EQ(chown(shared.write("likwid-auto.yaml", "output: planted\n").c_str(), 54323, 54323), 0);
    const Outcome outcome = MovedTree().run_as_user({}, shared);
    EXPECT_THAT(outcome.err, HasSubstr("likwid-auto.yaml"));
    EXPECT_THAT(outcome.err, HasSubstr("wrote likwid-auto-endings_gcc-"));
}

}  // namespace
}  // namespace likwid_auto::test
