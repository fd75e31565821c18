#include "profile/marker_file.h"

#include <algorithm>
#include <map>

#include "support/files.h"

namespace likwid_auto::profile {
namespace {

constexpr std::size_t marker_limit_bytes = std::size_t{1} << 30;
constexpr std::size_t line_limit_bytes = 65536;
constexpr std::size_t group_limit = 4096;

template <class Number>
bool parse_word(std::string_view word, Number& number) {
    const auto parsed = parse_number<Number>(word);
    if (parsed) number = *parsed;
    return parsed.has_value();
}

/// Whether a number printed with %e, or "nan", is complete and was not cut off by the end of the file.
bool is_complete_number(std::string_view word) {
    const std::string text = upper(word);
    const auto exponent = text.find('E');
    return text.ends_with("NAN") || (exponent != std::string::npos && text.size() >= exponent + 4);
}

class MarkerParser {
public:
    MarkerParser(std::string_view text, const std::string& name) : rest_(text), name_(name) {}

    MarkerFile parse() {
        if (!next_line()) throw InputError(fmt::format("{}: the file is empty", name_));
        const auto header = parse_marker_header(line_);
        if (!header) fail("not a marker file, which begins with the numbers of threads, regions and groups");
        if (header->groups > group_limit) fail(fmt::format("more than {} groups", group_limit));
        file_.header = *header;
        while (file_.regions.size() < header->regions) {
            if (!next_line()) truncated(fmt::format("it has {} of {} tags", file_.regions.size(), header->regions));
            read_tag();
        }
        rows_seen_.resize(file_.regions.size());
        while (next_line()) read_row();
        check_end();
        return std::move(file_);
    }

private:
    /// Moves to the next line that is neither blank nor a comment.
    bool next_line() {
        while (!rest_.empty()) {
            const std::string_view whole = rest_.substr(0, rest_.find_first_of("\r\n"));
            rest_.remove_prefix(whole.size());
            line_ = trim(whole);
            ends_abruptly_ = rest_.empty() && whole.ends_with(line_);
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
            ++line_number_;
            if (line_.size() > line_limit_bytes) fail(fmt::format("longer than {} bytes", line_limit_bytes));
            if (!line_.empty() && !line_.starts_with('#')) return true;
        }
        return false;
    }

    void read_tag() {
        const auto colon = line_.find(':');
        const auto dash = line_.rfind('-');
        std::size_t id = 0;
        MarkerRegion region;
        if (colon == std::string_view::npos || dash == std::string_view::npos || dash < colon ||
            !parse_word(trim(line_.substr(0, colon)), id) || !parse_word(trim(line_.substr(dash + 1)), region.group)) {
            bad_line(fmt::format("a tag was expected, such as {}:solve-0", file_.regions.size()));
        }
        if (id != file_.regions.size()) fail(fmt::format("the tag of region {} was expected", file_.regions.size()));
        if (region.group >= file_.header.groups) fail("the tag names a group that the header does not have");
        region.tag = line_.substr(colon + 1, dash - colon - 1);
        file_.regions.push_back(std::move(region));
    }

    void read_row() {
        constexpr std::size_t first_value = 6;
        const auto fields = words(line_);
        std::size_t id = 0;
        int group = 0;
        std::size_t value_count = 0;
        MarkerRow row;
        if (fields.size() < first_value || !parse_word(fields[0], id) || !parse_word(fields[1], group) ||
            !parse_word(fields[2], row.cpu) || !parse_word(fields[3], row.calls) ||
            !parse_word(fields[4], row.seconds) || !parse_word(fields[5], value_count)) {
            bad_line("a row was expected: region, group, CPU, calls, seconds, the number of values, and the values");
        }
        if (id >= file_.regions.size()) fail(fmt::format("region {} has no tag", id));
        if (row.seconds < 0) fail("the time is negative");
        if (fields.size() - first_value != value_count) {
            bad_line(fmt::format("the row has {} of {} values", fields.size() - first_value, value_count));
        }
        row.values.resize(value_count);
        for (std::size_t i = 0; i < value_count; ++i) {
            if (!parse_word(fields[first_value + i], row.values[i]))
                bad_line(fmt::format("value {} is no number", i + 1));
        }
        if (ends_abruptly_ && !is_complete_number(fields.back())) truncated("its last line has no line end");
        add_row(id, std::move(row));
    }

    void add_row(std::size_t id, MarkerRow row) {
        ++rows_seen_[id];
        if (row.cpu < 0 || row.calls == 0) {
            has_placeholders_ = true;
            return;
        }
        MarkerRegion& region = file_.regions[id];
        if (region.rows.size() == file_.header.threads) fail("the region has more rows than the header has threads");
        const std::size_t expected = values_by_group_.try_emplace(region.group, row.values.size()).first->second;
        if (row.values.size() != expected) {
            fail(fmt::format("{} values, where other rows of the group have {}", row.values.size(), expected));
        }
        region.rows.push_back(std::move(row));
    }

    /// The format has no end marker, so a file cut off between two lines can only be recognised by its missing rows.
    void check_end() {
        if (rows_seen_.empty()) return;
        if (rows_seen_.back() == 0) truncated(fmt::format("region {} has no rows", rows_seen_.size() - 1));
        const auto full = [&](std::size_t rows) { return rows >= file_.header.threads; };
        if (full(rows_seen_.back()) || !std::all_of(rows_seen_.begin(), rows_seen_.end() - 1, full)) return;
        if (has_placeholders_) {
            truncated(fmt::format("its last region has {} of {} rows", rows_seen_.back(), file_.header.threads));
        }
        file_.may_be_truncated = true;
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw InputError(fmt::format("{}:{}: {}", name_, line_number_, cause));
    }

    [[noreturn]] void truncated(std::string_view sign) const { fail(fmt::format("the file is truncated: {}", sign)); }

    [[noreturn]] void bad_line(std::string_view cause) const {
        if (rest_.empty()) fail(fmt::format("the file is truncated or damaged: {}", cause));
        fail(cause);
    }

    std::string_view rest_;
    const std::string& name_;
    std::string_view line_;
    std::size_t line_number_ = 0;
    bool ends_abruptly_ = false;
    bool has_placeholders_ = false;
    MarkerFile file_;
    std::vector<std::size_t> rows_seen_;
    std::map<std::size_t, std::size_t> values_by_group_;
};

}  // namespace

std::optional<MarkerHeader> parse_marker_header(std::string_view line) {
    constexpr std::string_view token_key = "LIKWID-AUTO=";
    const auto fields = words(line);
    MarkerHeader header;
    if (fields.size() < 3 || !parse_word(fields[0], header.threads) || !parse_word(fields[1], header.regions) ||
        !parse_word(fields[2], header.groups)) {
        return std::nullopt;
    }
    for (const std::string_view field : fields) {
        if (upper(field).starts_with(token_key)) header.token = field.substr(token_key.size());
    }
    return header;
}

MarkerFile parse_marker_file(std::string_view text, const std::string& name) {
    return MarkerParser(text, name).parse();
}

MarkerFile read_marker_file(const std::filesystem::path& path) {
    return parse_marker_file(read_text_file(path, marker_limit_bytes), path.string());
}

}  // namespace likwid_auto::profile
