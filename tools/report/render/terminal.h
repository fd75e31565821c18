// Text and tables that fit a terminal. Users' text is made printable here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "tools/report/model/options.h"

namespace likwid_auto::report {

enum class Tone : std::uint8_t { plain, bold, faint, warning, good, bad };

struct Column {
    std::string header;
    std::vector<std::string> cells;
    /// If the table is too wide, the column with the highest number is dropped first. A column with 0 is never dropped.
    int drop_order = 0;
    bool left_aligned = false;
};

/// The first column holds names, which are shortened if they must be. The other cells never are.
struct Table {
    Column names;
    std::vector<Column> columns;
    std::vector<Tone> tones;  // For each row; missing ones are plain.
};

/// Adds a column with one cell for each item, unless every cell is empty.
void add_column(Table& table, std::string header, int drop_order, const auto& items, auto cell) {
    Column column{std::move(header), {}, drop_order};
    for (const auto& item : items) column.cells.push_back(cell(item));
    if (std::ranges::all_of(column.cells, &std::string::empty)) return;
    table.columns.push_back(std::move(column));
}

class Terminal {
public:
    Terminal(std::ostream& out, const Options& options) : out_(out), width_(options.width), colour_(options.colour) {}

    /// Wraps the text, and indents its later lines as far as `lead` reaches.
    void paragraph(std::string_view text, Tone tone = Tone::plain, std::string_view lead = "");
    /// Prints a blank line, then the text in bold.
    void heading(std::string_view text);
    void blank_line();
    /// If the table is too wide, drops columns by their drop_order. Those that still do not fit go into further tables.
    void table(Table table);
    [[nodiscard]] std::size_t lines_printed() const { return lines_; }

private:
    void line(std::string text, Tone tone);
    void block(const Table& table, std::size_t first, std::size_t last, std::size_t name_width);

    std::ostream& out_;
    std::size_t width_;
    bool colour_;
    std::size_t lines_ = 0;
};

}  // namespace likwid_auto::report
