#include "tools/report/render/terminal.h"

#include <algorithm>
#include <array>
#include <ostream>

#include "support/text.h"
#include "support/unicode.h"
#include "tools/report/model/short_names.h"

namespace likwid_auto::report {
namespace {

constexpr std::size_t column_gap = 2;

/// A word that is too long for a line gets one to itself.
std::vector<std::string> wrap(std::string_view text, std::size_t width) {
    std::vector<std::string> lines;
    std::size_t used = 0;
    for (const std::string_view word : words(text)) {
        const std::size_t cells = display_width(word);
        if (lines.empty() || used + 1 + cells > width) {
            lines.emplace_back(word);
            used = cells;
        } else {
            lines.back().append(" ").append(word);
            used += 1 + cells;
        }
    }
    return lines;
}

std::size_t widest(const std::vector<std::string>& texts) {
    std::size_t width = 0;
    for (const std::string& text : texts) width = std::max(width, display_width(text));
    return width;
}

std::vector<std::string> header_lines(const Column& column) {
    constexpr std::size_t unwrapped = 15;
    return wrap(column.header, std::max(widest(column.cells), unwrapped));
}

std::size_t width_of(const Column& column) { return std::max(widest(column.cells), widest(header_lines(column))); }

std::string padded(const std::string& text, std::size_t width, bool left_aligned) {
    const std::string blanks(width - std::min(width, display_width(text)), ' ');
    return left_aligned ? text + blanks : blanks + text;
}

}  // namespace

void Terminal::paragraph(std::string_view text, Tone tone, std::string_view lead) {
    std::string start(lead);
    for (const std::string& wrapped : wrap(legible(text), width_ - lead.size())) {
        // A path stays whole, so that it can be copied.
        const bool is_path = wrapped.find('/') != std::string::npos;
        line(start + (is_path ? wrapped : shorten(wrapped, width_ - lead.size())), tone);
        start.assign(lead.size(), ' ');
    }
}

void Terminal::heading(std::string_view text) {
    blank_line();
    paragraph(text, Tone::bold);
}

void Terminal::blank_line() { line("", Tone::plain); }

void Terminal::table(Table table) {
    for (std::string& name : table.names.cells) name = legible(name);
    const std::size_t whole_names = std::max(widest(table.names.cells), display_width(table.names.header));
    const std::size_t least_names = std::min(whole_names, width_ * 2 / 5);
    std::vector<std::size_t> widths;
    std::size_t needed = 0;
    for (Column& column : table.columns) {
        column.header = legible(column.header);
        if (least_names + column_gap + width_of(column) > width_) {
            column.header = shorten(column.header, width_ - least_names - column_gap);
        }
        needed += widths.emplace_back(column_gap + width_of(column));
    }
    while (least_names + needed > width_) {
        const auto column = std::ranges::max_element(table.columns, {}, &Column::drop_order);
        if (column->drop_order == 0) break;
        const auto width = widths.begin() + (column - table.columns.begin());
        needed -= *width;
        widths.erase(width);
        table.columns.erase(column);
    }
    for (std::size_t first = 0, last = 0; first < widths.size(); first = last) {
        std::size_t used = widths[last++];
        while (last < widths.size() && least_names + used + widths[last] <= width_) used += widths[last++];
        if (first > 0) blank_line();
        block(table, first, last, std::clamp(width_ - std::min(width_, used), least_names, whole_names));
    }
}

void Terminal::block(const Table& table, std::size_t first, std::size_t last, std::size_t name_width) {
    std::size_t height = 1;
    for (std::size_t i = first; i < last; ++i) height = std::max(height, header_lines(table.columns[i]).size());
    std::vector<std::string> lines(height - 1, std::string(name_width, ' '));
    lines.push_back(padded(shorten(table.names.header, name_width), name_width, true));
    for (const std::string& name : fitted_names(table.names.cells, name_width))
        lines.push_back(padded(name, name_width, true));
    for (std::size_t i = first; i < last; ++i) {
        const Column& column = table.columns[i];
        const std::size_t width = width_of(column);
        std::vector<std::string> header = header_lines(column);
        header.insert(header.begin(), height - header.size(), "");
        for (std::size_t row = 0; row < lines.size(); ++row) {
            const std::string& cell = row < height ? header[row] : column.cells[row - height];
            lines[row].append(column_gap, ' ').append(padded(cell, width, column.left_aligned));
        }
    }
    for (std::size_t row = 0; row < lines.size(); ++row) {
        const bool toned = row >= height && row - height < table.tones.size();
        line(std::move(lines[row]), row < height ? Tone::faint : toned ? table.tones[row - height] : Tone::plain);
    }
}

void Terminal::line(std::string text, Tone tone) {
    constexpr std::array<const char*, 6> codes = {"0", "1", "2", "1;33", "32", "31"};
    text.erase(text.find_last_not_of(' ') + 1);
    ++lines_;
    if (colour_ && tone != Tone::plain) {
        out_ << "\033[" << codes.at(static_cast<std::size_t>(tone)) << 'm' << text << "\033[0m\n";
    } else {
        out_ << text << '\n';
    }
}

}  // namespace likwid_auto::report
