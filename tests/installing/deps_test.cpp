// Where scripts/deps gets its packages from. The package managers here are stand-ins that only log their arguments.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using Commands = std::map<std::string, std::string>;  // The name and the body of each.

/// A copy of the scripts, on a machine that has only the given commands and a few basic ones.
class Machine {
public:
    explicit Machine(const Commands& commands) {
        fs::copy(source("scripts"), tree / "scripts");
        for (const auto& [name, body] : commands) {
            const std::string script = fmt::format("#!/bin/sh\necho {} \"$@\" >>{}\n{}\n", name, tree / "log", body);
            fs::permissions(tree.write("bin/" + name, script), fs::perms::owner_all);
        }
        run({"sh", "-c", "for name in cat dirname env grep mkdir rm sed uname; do ln -s $(command -v $name) bin; done"},
            {}, tree.path());
    }

    /// Returns what the stand-ins were asked in this run.
    std::string deps(const std::string& purpose) {
        tree.write("log", "");
        outcome = run({tree / "scripts/deps", purpose}, {{"PATH", tree / "bin"}});
        return read_file(tree / "log");
    }

    Scratch tree;
    Outcome outcome;
};

const std::string makes_prefix = "mkdir -p \"$4/conda-meta\"";

TEST(Deps, WithoutDebianTheyComeFromCondaForgeOnce) {
    for (const std::string installer : {"micromamba", "conda"}) {
        Machine machine(Commands{{installer, makes_prefix}});
        const std::string cache = machine.tree.write("build/CMakeCache.txt", "of the system's compiler");
        const std::string first = machine.deps("build");
        EXPECT_THAT(first, HasSubstr(installer + " create --yes --prefix " + machine.tree / "build/conda" +
                                     " --override-channels --channel conda-forge gcc"));
        EXPECT_THAT(first, Not(HasSubstr("gtest")));
        EXPECT_FALSE(fs::exists(cache));
        EXPECT_EQ(machine.deps("build"), "");
        EXPECT_THAT(machine.deps("test"), testing::ContainsRegex(installer + " install .* gtest"));
        EXPECT_EQ(machine.deps("test") + machine.deps("build"), "");
        EXPECT_EQ(machine.outcome.status, 0);
    }
}

TEST(Deps, CondaForgeStandsInWhereAptCannotBeUsed) {
    Machine machine(
        Commands{{"dpkg-query", "exit 1"}, {"sudo", "exit 1"}, {"apt-get", "exit 100"}, {"micromamba", makes_prefix}});
    EXPECT_THAT(machine.deps("build"), HasSubstr("micromamba create"));
    EXPECT_EQ(machine.outcome.status, 0);
}

TEST(Deps, InstalledDebianPackagesAreUsed) {
    Machine machine(Commands{{"dpkg-query", "echo install ok installed"}, {"micromamba", makes_prefix}});
    EXPECT_THAT(machine.deps("test"), Not(HasSubstr("micromamba")));
    EXPECT_EQ(machine.outcome.status, 0);
}

TEST(Deps, AFailedDownloadShowsItsCauseAndIsTriedAgain) {
    Machine machine(Commands{{"micromamba", "echo no network; exit 1"}});
    for (int attempt = 0; attempt < 2; ++attempt) {
        EXPECT_THAT(machine.deps("build"), HasSubstr("micromamba create"));
        EXPECT_EQ(machine.outcome.status, 1);
        EXPECT_THAT(machine.outcome.err, HasSubstr("no network"));
    }
}

}  // namespace
}  // namespace likwid_auto::test
