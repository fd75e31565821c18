#include "core/record/marker_file.h"

#include "core/base/table.h"
#include "core/base/text_buffer.h"

namespace likwid_auto::core {
namespace {

using Line = TextBuffer<2047>;

constexpr std::size_t longest_tag = 96;
constexpr std::size_t most_values_at_full_precision = 40;  // A row's values must fit 1,023 bytes.

/// LIKWID's CSV has no quoting, so a comma would shift its fields.
bool breaks_the_format(char letter) noexcept { return is_control(letter) || letter == ','; }

bool is_utf8_continuation(char byte) noexcept { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

void append_tag(Line& line, std::string_view name) noexcept {
    if (!name.empty() && name.size() <= longest_tag && std::ranges::none_of(name, breaks_the_format)) {
        line << name;
        return;
    }
    constexpr std::size_t hash_letters = 13;
    std::size_t kept = std::min(name.size(), longest_tag - hash_letters);
    while (kept > 0 && kept < name.size() && is_utf8_continuation(name[kept])) --kept;
    for (const char letter : std::string_view(name.data(), kept)) line << (breaks_the_format(letter) ? '_' : letter);
    (line << '~').number(hash_text(name) >> 16, 16);
}

}  // namespace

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
    append_tag(line << region << ':', name);
    sink_(destination_, (line << '-' << group << '\n').view());
}

void MarkerFileWriter::row(const Row& row) const noexcept {
    Line line;
    line << row.region << ' ' << row.group << ' ' << std::max(row.cpu, 0) << ' ' << row.calls << ' ';
    line.number(row.seconds, std::chars_format::scientific) << ' ' << row.values.size() << ' ';
    for (const auto [value, coverage] : row.values) {
        if (std::isnan(value) || (coverage < 1 && !has_profile_)) {
            line << "nan";
        } else if (row.values.size() > most_values_at_full_precision) {
            line.number(value, std::chars_format::scientific, 8);
        } else {
            line.number(value, std::chars_format::scientific);
        }
        line << ' ';
    }
    sink_(destination_, (line << '\n').view());
}

}  // namespace likwid_auto::core
