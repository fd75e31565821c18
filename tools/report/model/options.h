// What a report is to read and show.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/marker_file.h"
#include "profile/profile.h"

namespace likwid_auto::report {

using Paths = std::vector<std::filesystem::path>;
using Groups = std::vector<profile::Group>;

enum class Format : std::uint8_t { table, likwid, likwid_csv, json, csv, html, folded };

struct Options {
    Format format = Format::table;

    // What to read.
    /// Candidate groups for plain marker files, which do not name their groups. The first list that fits is used.
    std::map<profile::MarkerWriter, std::vector<Groups>> marker_groups;
    bool progress = false;  // Show a bar on stderr while a long read lasts.

    // What to show. An empty list means everything.
    std::vector<std::string> regions;  // Patterns, as in the shell, or parts of names.
    std::vector<std::string> metrics;  // The same, for events and metrics.
    std::vector<core::RegionKind> kinds;
    std::vector<int> ranks;
    std::string sort;                // Unset: by time, but LIKWID's tables keep the order of the file.
    std::optional<std::size_t> top;  // 0 means all. Unset: all, but the table shows a screenful.

    // How to show it.
    std::size_t width = 100;
    bool colour = false;
    bool full = false;      // The table has every section and row, and not only the first screen.
    bool counters = false;  // The first screen has the group OS too, which every run measures by default.
    bool threads = false;   // The table adds a row for each thread.
    bool events = false;    // The table shows the events of large groups too, and not only their metrics.
    bool stats = false;     // LIKWID's STAT tables, even for a single thread.
    /// Set for likwid-perfctr, to its name for the CPU. LIKWID's layouts then match its own in every detail.
    std::optional<std::string> perfctr_cpu_type;
};

}  // namespace likwid_auto::report
