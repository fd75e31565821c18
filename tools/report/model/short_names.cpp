#include "tools/report/model/short_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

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

/// The first token of `name` that `other` does not have in that position.
std::string_view first_difference(std::string_view name, std::string_view other) {
    const auto own = tokens_of(name);
    const auto differs = std::ranges::mismatch(own, tokens_of(other)).in1;
    return differs == own.end() ? "" : *differs;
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

std::vector<std::string> short_names(const Report& report) {
    std::vector<std::string> names;
    std::map<std::string, std::vector<std::size_t>> owners;
    for (const Region& region : report.regions) {
        const std::size_t index = names.size();
        owners[names.emplace_back(short_name(region.site))].push_back(index);
    }
    const auto whole = [&](std::size_t region) -> const std::string& { return report.regions[region].site.name; };
    for (const auto& [name, regions] : owners) {
        std::set<std::string> taken;
        for (const std::size_t region : regions) {
            const std::size_t other = region == regions.front() ? regions.back() : regions.front();
            if (whole(region) == whole(other)) continue;
            names[region] += fmt::format(" [{}]", first_difference(whole(region), whole(other)));
            if (!taken.insert(names[region]).second) names[region] = whole(region);
        }
    }
    return names;
}

}  // namespace likwid_auto::report
