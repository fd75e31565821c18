// Reads a marker file, written by either LIKWID or likwid-auto.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace likwid_auto::profile {

struct MarkerRow {
    int cpu = 0;
    std::uint64_t calls = 0;
    double seconds = 0;          // Not finite where LIKWID could not read its clock.
    std::vector<double> values;  // In the group's order; NaN for an event that was not counted.
};

struct MarkerRegion {
    std::string tag;  // Without its group suffix.
    std::size_t group = 0;
    /// In the file's order, without the placeholder rows of CPUs that never ran the region.
    std::vector<MarkerRow> rows;
};

/// A token ends in this since the shipped groups have their events in LIKWID's order.
inline constexpr std::string_view token_suffix = "-2";

/// Who wrote a marker file, which decides what its columns are.
enum class MarkerWriter : std::uint8_t { unknown, first_release, later_release };

struct MarkerHeader {
    std::size_t threads = 0;
    std::size_t regions = 0;
    std::size_t groups = 0;
    std::string token;  // Empty unless likwid-auto wrote the file.

    [[nodiscard]] MarkerWriter writer() const {
        if (token.empty()) return MarkerWriter::unknown;
        return token.ends_with(token_suffix) ? MarkerWriter::later_release : MarkerWriter::first_release;
    }
};

struct MarkerFile {
    MarkerHeader header;
    std::vector<MarkerRegion> regions;  // By region id. All rows of one group have the same number of values.
    /// The last region has fewer rows than the others. That is valid in newer LIKWID's files, but it may also mean that
    /// the file was cut off.
    bool may_be_truncated = false;
};

/// The header, if `line` is one.
[[nodiscard]] std::optional<MarkerHeader> parse_marker_header(std::string_view line);

/// Throws InputError, with the line, for a file that is damaged, truncated or too large.
[[nodiscard]] MarkerFile read_marker_file(const std::filesystem::path& path);
/// The same for text in memory. Messages begin with `name`.
[[nodiscard]] MarkerFile parse_marker_file(std::string_view text, const std::string& name);

}  // namespace likwid_auto::profile
