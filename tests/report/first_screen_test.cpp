// What the default table keeps, and how it shortens names.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "support/text.h"
#include "tests/report/made_run.h"
#include "tools/report/model/short_names.h"

namespace likwid_auto::test {
namespace {

TEST(FirstScreen, Has35LinesAndFullHasTheRest) {
    MadeRun run(200);
    run.stored.groups[0].name = "OS";
    run.stored.notes = {"A note."};
    for (int line = 1; line <= 40; ++line) run.parallel(fmt::format("kernel{}", line), {2.5, 2.5}, line);
    for (int line = 1; line <= 4; ++line) run.parallel(fmt::format("uneven{}", line), {25, 1}, line);
    const std::string screen = report_of({run});
    EXPECT_EQ(std::ranges::count(screen, '\n'), 35) << screen;
    EXPECT_THAT(screen, testing::ContainsRegex("Findings.*Where the time went.*Region.*more; --full"));
    report::Options options;
    options.full = true;
    EXPECT_THAT(report_of({run}, options), testing::ContainsRegex("\n4\\. uneven4.*\nkernel40 .*Group OS"));
}

TEST(FirstScreen, ShowsNoSpeedUpLimitThatIsOnlyNoise) {
    MadeRun run;
    run.parallel("sweep", {9.999, 9.999});
    EXPECT_THAT(report_of({run}), testing::Not(testing::HasSubstr("speed-up limit")));
}

TEST(ShortNames, KeepTheUsersFunction) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"sweep (jacobi.c:16)", "sweep (jacobi.c:16)"},
        {"mutex in a::b::(anonymous namespace)::Pool::submit (libwork.so.1+0x20)",
         "mutex in a::b::Pool::submit (+0x20)"},
        {"MAIN__ (sp.f90:8)", "main program (sp.f90:8)"},
        {"grid::relax (grid.f90:8) < MAIN__", "grid::relax (grid.f90:8) < MAIN__"},
        {"(anonymous namespace)::solve (a.cpp:1)", "solve (a.cpp:1)"},
        {"main::{lambda(int, double&)#2}::operator() (a.cpp:1)", "main::lambda#2 (a.cpp:1)"},
        {"Vector::operator<< (a.cpp:1)", "Vector::operator<< (a.cpp:1)"},
        {"Kokkos::Impl::ParallelFor<miniMD::force(Atom&, int)::{lambda(int)#1}, Kokkos::RangePolicy<Kokkos::OpenMP>, "
         "Kokkos::OpenMP>::execute (p.hpp:5)",
         "ParallelFor<force::lambda#1,..>::execute (p.hpp:5)"}};
    for (const auto& [whole, shortened] : cases) EXPECT_EQ(report::short_name(whole), shortened);
}

TEST(ShortNames, StayDistinctAtAnyWidth) {
    MadeRun run;
    for (const char* type : {"float", "double", "long"}) {
        run.parallel(
            fmt::format("library::detail::apply_to_every_cell<user::Flux, std::vector<{0}, std::allocator<{0}> >, 3>",
                        type),
            {3, 3});
        run.marker(fmt::format("a very long tag, in whose middle {} is all that tells it from the others", type), {1});
    }
    for (const std::size_t width : {60U, 100U, 200U}) {
        report::Options options;
        options.width = width;
        const std::string table = report_of({run}, options);
        const std::size_t start = table.find("\nRegion");
        std::set<std::string_view> names;
        for (const auto line : split(std::string_view(table).substr(start, table.find("\napp", start) - start), '\n'))
            names.insert(line.substr(0, line.find("  ")));
        EXPECT_EQ(names.size(), 2 + 6) << table;  // With the empty line and the header.
    }
}

}  // namespace
}  // namespace likwid_auto::test
