// Runs a program with and without the preload, and watches the collectors that it leaves.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "tests/support/profiled.h"

namespace likwid_auto::test {

using ::testing::HasSubstr;
using ::testing::Not;
using Calls = std::map<std::string, std::uint64_t>;
using Names = std::vector<std::string>;

inline const Names both_compilers{"gcc", "clang"};

/// The path of a program that was built from subjects/.
std::string safety_subject(const std::string& name);

/// Makes 10 calls of `work`, and prints "done".
inline Arguments plain_program() { return {safety_subject("endings_gcc"), "plain"}; }

/// `environment`, with waiting threads asleep, since the machine may be busy.
Environment patient(Environment environment = {});

/// Expects the same output and exit status as without the preload, and then waits for the collectors to end.
struct Compared : Profiled {
    explicit Compared(const Arguments& arguments, const Environment& environment = {});

    /// How many lines we printed.
    [[nodiscard]] std::size_t messages() const { return count_occurrences(outcome.err, "likwid-auto: "); }
};

/// A program under the preload that has said "ready", and waits for go().
struct Waiting {
    explicit Waiting(const Arguments& arguments, const Environment& environment = {});

    [[nodiscard]] pid_t collector() const;
    /// Waits until the files show this many calls of `work`.
    void await_checkpoint(std::uint64_t calls) const;
    Outcome go();

    Scratch directory;
    Command command;
};

/// Throws after a minute.
void wait_until(const std::function<bool()>& condition);

/// The live collectors of the programs that started in a directory.
std::vector<pid_t> collectors_in(const Scratch& directory);
void await_collectors(const Scratch& directory);

/// A rule for subjects/confine.c.
std::string deny(long system_call, int error);
std::string limit(int resource, std::uint64_t soft, std::uint64_t hard);
Arguments confined(const Arguments& rules, const Arguments& command);
/// In a pid namespace of its own, as in a container: all that it leaves behind is killed when it ends.
Arguments as_process_one(const Arguments& command);
/// Whether a command works here, without the preload.
bool allowed(const Arguments& command);
Arguments operator+(Arguments first, const Arguments& second);

/// The CPUs that this test may use.
std::vector<int> usable_cpus();

/// A copy of the library, the collector and a subject that any user can run.
struct MovedTree {
    MovedTree();

    /// Runs the subject under `rules`. If we are root, it runs as `user`.
    [[nodiscard]] Outcome run_as_user(const Arguments& rules, const Scratch& directory, Environment environment = {},
                                      mode_t directory_mode = 01777, uid_t user = 54321) const;

    Scratch root;
    std::string library = root / "lib/liblikwid_auto.so";
    std::string collector = root / "libexec/likwid-auto-collector";
};

}  // namespace likwid_auto::test
