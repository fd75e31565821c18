#include <gtest/gtest.h>

#include <random>

#include "support/text.h"
#include "tests/support/command.h"

namespace likwid_auto {
namespace {

TEST(ShellQuoted, LeavesAPlainPathAlone) { EXPECT_EQ(shell_quoted("out/a-1_b.txt"), "out/a-1_b.txt"); }

TEST(ShellQuoted, TheShellReadsBackAnyText) {
    std::mt19937 random(5);
    std::string command = "printf '%s|'";
    std::string expected;
    for (int word = 0; word < 500; ++word) {
        std::string text(random() % 5, ' ');
        for (char& byte : text) byte = static_cast<char>(1 + random() % 255);
        command += ' ' + shell_quoted(text);
        expected += text + '|';
    }
    EXPECT_EQ(test::run({"bash", "-c", command}).out, expected);
}

}  // namespace
}  // namespace likwid_auto
