#include "core/record/marker_file.h"

#include "core/base/table.h"

namespace likwid_auto::core {
namespace {

constexpr std::size_t longest_tag = 96;
constexpr std::size_t most_values_at_full_precision = 40;  // A row's values must fit 1,023 bytes.
constexpr std::size_t most_values_for_likwid = 64;         // Its reader has no room for more, at any precision.

/// LIKWID's CSV has no quoting, so a comma would shift its fields.
bool breaks_the_format(char letter) noexcept { return is_control(letter) || letter == ','; }

bool is_utf8_continuation(char byte) noexcept { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

}  // namespace

TextBuffer<128> marker_file_tag(std::string_view name) noexcept {
    TextBuffer<128> tag;
    if (!name.empty() && name.size() <= longest_tag && std::ranges::none_of(name, breaks_the_format))
        return tag << name;
    constexpr std::size_t hash_letters = 13;
    std::size_t kept = std::min(name.size(), longest_tag - hash_letters);
    while (kept > 0 && kept < name.size() && is_utf8_continuation(name[kept])) --kept;
    for (const char letter : std::string_view(name.data(), kept)) tag << (breaks_the_format(letter) ? '_' : letter);
    return (tag << '~').number(hash_text(name) >> 16, 16);
}

void MarkerFileWriter::header(std::size_t threads, std::size_t regions, std::size_t groups,
                              std::string_view token) noexcept {
    has_profile_ = !token.empty();
    Line line;
    line << threads << ' ' << regions << ' ' << groups;
    if (has_profile_) line << " likwid-auto=" << token;
    sink_(destination_, (line << '\n').view());
}

void MarkerFileWriter::tag(std::size_t region, std::string_view name, std::size_t group) const noexcept {
    Line line;
    sink_(destination_, (line << region << ':' << marker_file_tag(name).view() << '-' << group << '\n').view());
}

MarkerFileWriter::Line MarkerFileWriter::begin_row(const Row& row) noexcept {
    Line line;
    line << row.region << ' ' << row.group << ' ' << std::max(row.cpu, 0) << ' ' << row.calls << ' ';
    line.number(row.seconds, std::chars_format::scientific) << ' ' << row.value_count << ' ';
    return line;
}

void MarkerFileWriter::append_value(Line& line, EventValue value, std::size_t value_count) const noexcept {
    constexpr std::size_t nearly_full = 2000;
    if (line.view().size() > nearly_full) sink_(destination_, std::exchange(line, {}).view());
    if (std::isnan(value.value) || (value.coverage < 1 && !has_profile_)) {
        line << "nan";
    } else if (value_count > most_values_at_full_precision && value_count <= most_values_for_likwid) {
        line.number(value.value, std::chars_format::scientific, 8);
    } else {
        line.number(value.value, std::chars_format::scientific);
    }
    line << ' ';
}

}  // namespace likwid_auto::core
