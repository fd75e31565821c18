#include "tools/collector/symbols/directives.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "tools/collector/symbols/function_name.h"

namespace likwid_auto::test {
namespace {

/// Each directive as its line, its kind, and `team`, `static` and `barrier` where they hold.
std::vector<std::string> directives_of(std::string_view source) {
    std::vector<std::string> found;
    for (const collector::Directive& one : collector::find_directives(source)) {
        found.push_back(fmt::format("{} {}{}{}{}", one.line, one.kind ? core::construct_kinds[*one.kind].name : "-",
                                    one.starts_team ? " team" : "", one.is_static ? " static" : "",
                                    one.has_barrier ? " barrier" : ""));
    }
    return found;
}

TEST(Directives, AreFoundInC) {
    EXPECT_THAT(directives_of("#pragma omp parallel\r\n"
                              "  # pragma  omp for nowait\r\n"
                              "// #pragma omp for\n"
                              "#pragma omp for private(x) \\\n"
                              "    schedule(dynamic, static_size)\n"
                              "#pragma omp taskwait\n"
                              "#pragma omp parallel for schedule(monotonic: static, 4)\n"
                              "#pragma omp barrier\n"),
                testing::ElementsAre("1 - team", "2 loop static", "4 loop barrier", "7 loop team static barrier",
                                     "8 stretch barrier"));
}

TEST(Directives, AreFoundInBothFormsOfFortran) {
    EXPECT_THAT(directives_of("!$OMP PARALLEL DO &\n"
                              "!$OMP SCHEDULE(GUIDED)\n"
                              "C$OMP DO\n"
                              "C$OMP END DO NOWAIT\n"
                              "  !$omp master\n"
                              "  !$omp end master\n"),
                testing::ElementsAre("1 loop team barrier", "3 loop static", "5 master"));
}

TEST(Directives, ComeInOrderFromAnyText) {
    const std::array pieces{"#pragma omp ", "!$omp ", "end ", "parallel ", "for ", "nowait", "schedule(", ")",
                            "\\",           "&",      "\n",   "\n",        "\xff"};
    std::mt19937 random(12);
    std::size_t found = 0;
    for (int round = 0; round < 500; ++round) {
        std::string source;
        for (int i = 0; i < 40; ++i) source += pieces.at(random() % pieces.size());
        int last = 0;
        for (const collector::Directive& one : collector::find_directives(source)) {
            EXPECT_GT(one.line, std::exchange(last, one.line));
            EXPECT_TRUE(one.kind || one.starts_team);
            ++found;
        }
        EXPECT_LE(last, std::ranges::count(source, '\n') + 1);
    }
    EXPECT_GT(found, 0);
}

TEST(FunctionNames, FortranModulesReadAlikeFromGfortranAndFlang) {
    EXPECT_EQ(collector::function_name("__grid_MOD_relax._omp_fn.0", true), "grid::relax");
    EXPECT_EQ(collector::function_name("_QMgridPrelax..omp_par", true), "grid::relax");
    EXPECT_EQ(collector::function_name("_QPrelax", true), "relax");
}

}  // namespace
}  // namespace likwid_auto::test
