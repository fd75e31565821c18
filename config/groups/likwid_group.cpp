#include <algorithm>

#include "config/groups/group_files.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

class LikwidGroupReader {
public:
    GroupDraft draft;

    void read_line(std::string_view line) {
        if (section_ == Section::help) {
            draft.help.append(line).append("\n");
            return;
        }
        if (line.empty() || line.starts_with('#')) return;
        if (std::ranges::any_of(line, [](unsigned char byte) { return byte < ' ' && byte != '\t'; })) {
            throw InputError("a control character; save it as UTF-8 text");
        }
        const auto fields = words(line);
        if (!read_keyword(fields, trim(line.substr(fields.front().size())))) read_entry(fields);
    }

private:
    enum class Section : std::uint8_t { none, events, metrics, help };

    /// Returns whether the line begins with a keyword. A metric's name may begin with "Long" or "Short", so inside a
    /// section those two words must be in capitals if text follows them.
    bool read_keyword(const std::vector<std::string_view>& fields, std::string_view rest) {
        const std::string word = upper(fields.front());
        const bool may_have_text = section_ == Section::none || word == fields.front();
        if (word == "SHORT" && may_have_text) {
            draft.group.description = rest;
            section_ = Section::none;
        } else if (word == "LONG" && (rest.empty() || may_have_text)) {
            draft.help = rest.empty() ? "" : std::string(rest) + "\n";
            section_ = Section::help;
        } else if (word == "REQUIRE_NOHT" && rest.empty()) {
            draft.requires_no_smt = true;
        } else if ((word == "EVENTSET" || word == "METRICS") && rest.empty()) {
            section_ = word == "METRICS" ? Section::metrics : Section::events;
        } else {
            return false;
        }
        return true;
    }

    void read_entry(const std::vector<std::string_view>& fields) {
        if (section_ == Section::events) {
            if (fields.size() != 2) throw InputError("a line of EVENTSET is COUNTER EVENT");
            draft.add_event({std::string(fields[1]), std::string(fields[0]), false, {}});
        } else if (section_ == Section::metrics) {
            read_metric(fields);
        } else {
            throw InputError(fmt::format("{} is not SHORT, EVENTSET, METRICS or LONG", in_quotes(fields.front())));
        }
    }

    void read_metric(const std::vector<std::string_view>& fields) {
        if (fields.size() < 2)
            return draft.add_metric(
                {std::string(fields[0]), no_formula, "a line of METRICS is a name and then a formula"});
        // The formula is the last word. "CPI PMC1 / PMC0" must not be read as the formula PMC0.
        const std::string_view before = fields[fields.size() - 2];
        constexpr std::string_view operators = "+-*/^(,";
        if (operators.find(before.back()) != std::string_view::npos || before == "%" ||
            (fields.back().find_first_of("+-") == 0 && fields.size() > 2 && names_counter(before))) {
            const std::string line = fmt::to_string(fmt::join(fields, " "));
            return draft.add_metric({line, no_formula, "a formula must have no blanks in it"});
        }
        draft.add_metric(
            {fmt::format("{}", fmt::join(fields.begin(), fields.end() - 1, " ")), std::string(fields.back())});
    }

    [[nodiscard]] bool names_counter(std::string_view word) const {
        return std::ranges::any_of(draft.group.events, [word](const profile::Event& event) {
            return word.find(event.counter) != std::string_view::npos;
        });
    }

    Section section_ = Section::none;
};

}  // namespace

GroupDraft parse_likwid_group(std::string_view text, const std::string& file) {
    LikwidGroupReader reader;
    int number = 0;
    for (const auto line : split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n')) {
        ++number;
        try {
            reader.read_line(line);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}:{}: {}", file, number, error.what()));
        }
    }
    reader.draft.help = std::string(trim(reader.draft.help));
    return std::move(reader.draft);
}

}  // namespace likwid_auto::config
