// The sections of the default table.
#pragma once

#include "tools/report/model/wording.h"
#include "tools/report/render/terminal.h"

namespace likwid_auto::report {

/// What every section needs.
struct Screen {
    const Report& report;
    const Options& options;
    Terminal terminal;
    std::vector<std::string> names;        // One for each of the report's regions.
    std::size_t limit;                     // On the rows of a section.
    bool brief;                            // The whole table is to fit one screen.
    std::vector<const Region*> regions{};  // Those that print_regions() has shown.
    // Marks that the notes must explain.
    bool estimated = false;
    bool socket_wide = false;

    [[nodiscard]] const std::string& name_of(const Region& region) const {
        return names[static_cast<std::size_t>(&region - report.regions.data())];
    }

    void print_left_off(std::size_t count) {
        if (count > 0) terminal.paragraph(fmt::format("... and {} more; --full shows all.", count), Tone::faint);
    }
};

// region_rows.cpp
/// The regions with their constructs, and the gaps. A brief table has `rows` of them. Returns how many regions are
/// left.
std::size_t print_regions(Screen& screen, std::size_t rows);
void print_spread(Screen& screen);
void print_tree(Screen& screen);

// hot_rows.cpp
/// The whole run's hot spots, with a row for at most so many functions, and the lines that this takes.
void print_top_hot_spots(Screen& screen, std::size_t functions);
[[nodiscard]] std::size_t top_hot_spot_lines(const Screen& screen, std::size_t functions);
/// Those of each region that print_regions() has shown, and of the serial code.
void print_hot_spots_by_region(Screen& screen);

// job_rows.cpp
void print_efficiencies(Screen& screen, const Job& job);
void print_mpi_calls(Screen& screen, const Job& job);
void print_ranks(Screen& screen, const Job& job);

// counter_rows.cpp
void print_group(Screen& screen, std::size_t group);
void print_threads(Screen& screen, const Region& region);

}  // namespace likwid_auto::report
