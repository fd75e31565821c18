#include "tools/report/model/short_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/unicode.h"

namespace likwid_auto::report {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t short_enough = 32;  // For a function, without its place.

/// The pieces between the separators that stand outside all brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> pieces;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (std::string_view("(<{[").find(text[i]) != npos) ++depth;
        if (std::string_view(")>}]").find(text[i]) != npos) --depth;
        if (depth != 0 || i < start || !text.substr(i).starts_with(separator)) continue;
        pieces.push_back(text.substr(start, i - start));
        start = i + separator.size();
    }
    pieces.push_back(text.substr(start));
    return pieces;
}

/// `levels` is how deep into template arguments it goes.
// NOLINTNEXTLINE(misc-no-recursion): `levels` bounds it.
std::string simplified(std::string_view function, bool abridge, int levels) {
    std::vector<std::string> parts;
    for (std::string_view part : split_outside_brackets(function, "::")) {
        const bool after_lambda = !parts.empty() && parts.back().starts_with("lambda");
        if (part == "(anonymous namespace)" || (after_lambda && part.starts_with("operator()"))) continue;
        const std::size_t bracket = part.find_first_of("<(");
        if (part.starts_with("{lambda(") && part.find('#') != npos && part.ends_with('}')) {
            parts.push_back("lambda" + std::string(part.substr(part.rfind('#'), part.size() - part.rfind('#') - 1)));
        } else if (part.starts_with("$_")) {  // Clang's lambda.
            parts.push_back("lambda#" + std::string(part.substr(2)));
        } else if (bracket == npos || bracket == 0 || part.starts_with("operator") || part[bracket - 1] == ' ') {
            parts.emplace_back(part);
        } else if (part[bracket] == '(' || !part.ends_with('>') || levels == 0) {
            parts.emplace_back(part.substr(0, bracket));  // As for the parameters of a function around a lambda.
        } else {
            std::vector<std::string> arguments;
            for (const auto argument :
                 split_outside_brackets(part.substr(bracket + 1, part.size() - bracket - 2), ", ")) {
                const bool is_left_out = abridge && !arguments.empty();
                arguments.push_back(is_left_out ? ".." : simplified(argument, abridge, levels - 1));
                if (is_left_out) break;
            }
            parts.push_back(fmt::format("{}<{}>", part.substr(0, bracket), fmt::join(arguments, ",")));
        }
    }
    const auto first = abridge && parts.size() > 2 ? parts.end() - 2 : parts.begin();
    return fmt::format("{}", fmt::join(first, parts.end(), "::"));
}

/// The identifiers and numbers in a name.
std::vector<std::string_view> tokens_of(std::string_view name) {
    std::vector<std::string_view> tokens;
    constexpr std::string_view marks = "()<>{}[]:,*& ";
    for (std::size_t at = name.find_first_not_of(marks); at != npos; at = name.find_first_not_of(marks, at)) {
        at += tokens.emplace_back(name.substr(at, name.find_first_of(marks, at) - at)).size();
    }
    return tokens;
}

/// For each name, the tokens that tell it from the others. It divides the names by the first token in which any differ,
/// and then each of the resulting sets in the same way.
std::vector<std::vector<std::string_view>> differences(const std::vector<std::vector<std::string_view>>& names) {
    struct Alike {
        std::vector<std::size_t> members;
        std::size_t position = 0;  // They agree before this one.
    };
    std::vector<std::vector<std::string_view>> found(names.size());
    std::vector<Alike> pending(1);
    for (std::size_t i = 0; i < names.size(); ++i) pending.front().members.push_back(i);
    while (!pending.empty()) {
        const Alike alike = std::move(pending.back());
        pending.pop_back();
        std::map<std::string_view, std::vector<std::size_t>> by_token;
        for (const std::size_t i : alike.members)
            by_token[alike.position < names[i].size() ? names[i][alike.position] : ""].push_back(i);
        for (auto& [token, members] : by_token) {
            if (token.empty()) continue;
            for (const std::size_t i : members) {
                if (by_token.size() > 1) found[i].push_back(token);
            }
            if (members.size() > 1) pending.push_back({std::move(members), alike.position + 1});
        }
    }
    return found;
}

/// Shortens a name to `width`, and keeps the indentation that shows its depth in a tree.
std::string fitted_name(const std::string& name, std::size_t width) {
    const std::size_t indent = std::min(name.find_first_not_of(' '), name.size());
    const std::size_t kept = std::min(indent, width / 2);
    return std::string(kept, ' ') + shorten(name.substr(indent), width - kept);
}

}  // namespace

std::string short_name(std::string_view name) {
    constexpr int all_levels = 8;
    const std::size_t place = std::min(name.substr(0, name.find(") < ")).rfind(" ("), name.size());
    std::string_view function = name.substr(0, place);
    // As in "thread of solve" and "mutex in solve".
    const std::string_view words = function.substr(0, function.find_first_of("<(:"));
    const std::size_t link = std::min(words.find(" of "), words.find(" in "));
    const std::string_view prefix = function.substr(0, link == npos ? 0 : link + 4);
    function.remove_prefix(prefix.size());
    std::string shortened = function == "MAIN__" ? "main program" : simplified(function, false, all_levels);
    for (int levels = 2; levels > 0 && shortened.size() > short_enough; --levels)
        shortened = simplified(function, true, levels);
    // The function says more than the library that it is in.
    const std::size_t offset = name.find("+0x", place);
    if (offset != npos && prefix.size() + shortened.size() + offset - place > short_enough)
        return fmt::format("{}{} ({}", prefix, shortened, name.substr(offset));
    return fmt::format("{}{}{}", prefix, shortened, name.substr(place));
}

std::string short_name(const profile::Site& site) {
    return site.traits().named_by == core::NamedBy::code && !site.labelled ? short_name(site.name) : site.name;
}

std::vector<std::string> short_names(std::span<const profile::Site* const> sites) {
    std::vector<std::string> names;
    std::map<std::string, std::vector<std::size_t>> owners;
    for (const profile::Site* site : sites) {
        const std::size_t index = names.size();
        owners[names.emplace_back(short_name(*site))].push_back(index);
    }
    for (const auto& [name, alike] : owners) {
        if (alike.size() == 1) continue;
        std::vector<std::vector<std::string_view>> tokens;
        for (const std::size_t site : alike) tokens.push_back(tokens_of(sites[site]->name));
        const auto telling = differences(tokens);
        std::map<std::string, std::string_view> taken;
        for (std::size_t i = 0; i < alike.size(); ++i) {
            const std::string& whole = sites[alike[i]]->name;
            if (!telling[i].empty()) names[alike[i]] += fmt::format(" [{}]", fmt::join(telling[i], ","));
            // Two names may differ only in their punctuation.
            if (taken.try_emplace(names[alike[i]], whole).first->second != whole) names[alike[i]] = whole;
        }
    }
    return names;
}

std::vector<std::string> short_names(const Report& report) {
    std::vector<const profile::Site*> sites;
    sites.reserve(report.regions.size());
    for (const Region& region : report.regions) sites.push_back(&region.site);
    return short_names(sites);
}

std::vector<std::string> fitted_names(const std::vector<std::string>& names, std::size_t width) {
    std::vector<std::string> cells;
    std::map<std::string, std::vector<std::size_t>> rows;
    for (const std::string& name : names)
        rows[cells.emplace_back(fitted_name(name, width))].push_back(cells.size() - 1);
    for (const auto& [cell, alike] : rows) {
        for (const std::size_t row : alike) {
            const std::string& name = names[row];
            const std::string& other = names[row == alike.front() ? alike.back() : alike.front()];
            if (name == other) continue;
            const auto differs = static_cast<std::size_t>(std::ranges::mismatch(name, other).in1 - name.begin());
            constexpr std::size_t lead = 4;
            std::size_t from = differs - std::min(differs, lead);
            while (from > 0 && (static_cast<unsigned char>(name[from]) & 0xC0) == 0x80) --from;  // Inside a character.
            const std::string head = fitted_name(name.substr(0, from), width / 3);
            cells[row] = head + shorten(name.substr(from), width - display_width(head));
        }
    }
    return cells;
}

}  // namespace likwid_auto::report
