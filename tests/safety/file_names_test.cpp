// Processes that know nothing of each other still never overwrite each other's files.
#include <fmt/format.h>

#include <thread>

#include "core/base/table.h"
#include "profile/liveness.h"
#include "tests/safety/harness.h"

namespace likwid_auto::test {
namespace {
namespace fs = std::filesystem;

const Environment one_name{{"LIKWID_FILEPATH", "out.txt"}};

Outcome run_plain(const Scratch& directory, const Arguments& wrapper = {}) {
    return run(wrapper + Arguments{safety_subject("endings_gcc"), "plain"}, preloaded(patient(one_name)),
               directory.path());
}

TEST(FileNames, AJobThatCannotSeeOurProcessKeepsOurFile) {
    if (!allowed(as_process_one({"true"}))) GTEST_SKIP() << "pid namespaces are not allowed here";
    Waiting first({safety_subject("endings_gcc"), "waits"},
                  {{"LIKWID_FILEPATH", "out.txt"}, {"LIKWID_AUTO_CHECKPOINT", "0"}});
    wait_until([&] { return fs::exists(first.directory / "out.txt"); });
    std::this_thread::sleep_for(std::chrono::milliseconds(30));  // So that the file is older than the second job.
    EXPECT_THAT(run_plain(first.directory, as_process_one({})).err, HasSubstr("wrote out.txt.2;"));
    first.go();
    EXPECT_EQ(read_results(first.directory.path()).calls("parallel"), (Calls{{"work", 15 + 10}}));
}

TEST(FileNames, ManyAtOnceNeedNoLock) {
    // The locked directory stands for a file system on which locks do not hold between machines.
    const Compared run(
        {"flock", ".", "sh", "-c", R"(for i in $(seq 24); do "$0" plain & done; wait)", safety_subject("endings_gcc")},
        one_name);
    EXPECT_EQ(run.directory.files().size(), 2 * 24U);
    EXPECT_EQ(run.results().calls("parallel"), (Calls{{"work", 240}}));
}

TEST(FileNames, ANameThatIsBeingClaimedIsPassedOverAndAStaleClaimRemoved) {
    const Scratch directory;
    const std::string claim = directory.write(fmt::format(".likwid-auto-{:x}.tmp", core::hash_text("out.txt")), "");
    EXPECT_THAT(run_plain(directory).err, HasSubstr("wrote out.txt.2;"));
    fs::last_write_time(claim, fs::file_time_type::clock::now() - std::chrono::hours(1));
    EXPECT_THAT(run_plain(directory).err, HasSubstr("wrote out.txt;"));
    EXPECT_FALSE(fs::exists(claim));
}

TEST(FileNames, TheClaimOfACollectorThatDiedHereIsStaleAtOnce) {
    const Scratch directory;
    std::optional<profile::WriterLock> lock(std::in_place, directory.path(), "token");
    if (lock->place().empty()) GTEST_SKIP() << "directories cannot be locked here";
    directory.write(fmt::format(".likwid-auto-{:x}.tmp", core::hash_text("out.txt")), lock->place() + " token");
    EXPECT_THAT(run_plain(directory).err, HasSubstr("wrote out.txt.2;"));
    lock.reset();
    EXPECT_THAT(run_plain(directory).err, HasSubstr("wrote out.txt;"));
}

TEST(FileNames, ANameThatWasTakenOverIsGivenUp) {
    Waiting first({safety_subject("endings_gcc"), "waits"},
                  {{"LIKWID_FILEPATH", "out.txt"}, {"LIKWID_AUTO_CHECKPOINT", "0"}});
    wait_until([&] { return fs::exists(first.directory / "out.txt"); });
    const Scratch elsewhere;
    run_plain(elsewhere);
    for (const char* name : {"out.txt", "out.txt.json"}) first.directory.write(name, read_file(elsewhere / name));
    EXPECT_THAT(first.go().err, HasSubstr("wrote out.txt.2;"));
    EXPECT_EQ(read_results(first.directory.path()).calls("parallel"), (Calls{{"work", 15 + 10}}));
}

TEST(FileNames, TheCollectorHasLeftTheFileSystemWhenTheProgramEnds) {
    const Arguments unshare{"unshare", "--map-root-user", "--mount", "sh", "-ec"};
    if (!allowed(unshare + Arguments{"mount -t tmpfs none ."})) GTEST_SKIP() << "mount namespaces are not allowed here";
    const std::string script = R"(mkdir disk
        for i in $(seq 20); do for ending in plain exits_at_once; do
            mount -t tmpfs none disk; cp "$0" disk/app
            (cd disk; exec ./app $ending) || true
            umount disk
        done; done)";
    EXPECT_EQ(Profiled(unshare + Arguments{script, safety_subject("endings_gcc")}, patient()).outcome.status, 0);
}

}  // namespace
}  // namespace likwid_auto::test
