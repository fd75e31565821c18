// The checks that keep the source in shape must themselves be able to fail.
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace likwid_auto::test {
namespace {

using testing::HasSubstr;
using Files = std::map<std::string, std::string>;

Outcome check_layers(const Files& files) {
    const Scratch tree;
    for (const auto& [path, text] : files) tree.write(path, text + '\n');
    EXPECT_EQ(run({"git", "init", "--quiet"}, {}, tree.path()).status, 0);
    return run({source("scripts/check-layers"), tree.path()});
}

TEST(Layers, EachRuleRefusesWhatBreaksIt) {
    if (!installed("git")) GTEST_SKIP() << "git is not installed";
    Files full{{"core/regions/a.h", R"(#include "core/state/thread.h")"},
               {"tools/run/main.cpp", R"(#include "core/record/plan.h")"}};
    for (int i = 0; i < 30; ++i) full["core/base/" + std::to_string(i) + ".h"] = "";
    EXPECT_EQ(check_layers(full).status, 0);

    const std::vector<std::array<std::string, 3>> faults{
        {"core/base/one_more.h", "", "over 30 source files"},
        {"core/state/a.h", R"(#include "core/regions/teams.h")", "may not include"},
        {"preload/libc/a.cpp", R"(#include "support/text.h")", "may not include"},
        {"core/state/a.h", R"(#include "../regions/teams.h")", "may not include"},
        {"tools/report/a.cpp", R"(#include "core/state/thread.h")", "private to the preloaded library"},
        {"core/a.h", "", "not listed"}};
    for (const auto& [path, text, complaint] : faults) {
        Files files = full;
        files[path] = text;
        const Outcome outcome = check_layers(files);
        EXPECT_EQ(outcome.status, 1) << path;
        EXPECT_THAT(outcome.out, HasSubstr(complaint));
    }
}

/// Compiles one of the tables' headers after replacing `from` in it.
Outcome compile_changed(const std::string& header, const std::string& from, const std::string& to) {
    std::string text = read_file(source("core/model/" + header));
    text.replace(text.find(from), from.size(), to);
    const Scratch directory;
    return run({"g++", "-std=c++20", "-fsyntax-only", "-w", "-I", source(""), directory.write("changed.cpp", text)});
}

TEST(Tables, AMissingRowOrColumnDoesNotCompile) {
    EXPECT_EQ(compile_changed("activities.h", "\"Closing\"", "\"Ending\"").status, 0);
    const std::vector<std::array<std::string, 4>> omissions{
        {"activities.h", "    count\n", "    forgotten, count\n", "each Activity needs a whole row"},
        {"activities.h", "\"closing_s\", ", "", "each Activity needs a whole row"},
        {"activities.h", ", count }", ", forgotten, count }", "each Category needs a whole row"},
        {"region_kinds.h", ", count }", ", forgotten, count }", "each RegionKind needs a whole row"}};
    for (const auto& [header, from, to, complaint] : omissions)
        EXPECT_THAT(compile_changed(header, from, to).err, HasSubstr("static assertion failed: " + complaint));
}

}  // namespace
}  // namespace likwid_auto::test
