#include "tools/collector/symbols/directives.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace likwid_auto::collector {
namespace {

using core::ConstructKind;

bool take(std::string_view& text, std::string_view start) {
    if (!text.starts_with(start)) return false;
    text.remove_prefix(start.size());
    return true;
}

/// In lower case and without blanks, which Fortran's fixed form allows anywhere.
std::string squeezed(std::string_view line) { return lower(fmt::format("{}", fmt::join(words(line), ""))); }

bool take_sentinel(std::string_view& text) {
    return take(text, "#pragmaomp") || take(text, "!$omp") || take(text, "c$omp") || take(text, "*$omp");
}

std::optional<Directive> parse_directive(std::string_view text, int line) {
    using enum ConstructKind;
    constexpr auto npos = std::string_view::npos;
    constexpr auto keywords =
        std::to_array<std::pair<std::string_view, std::optional<ConstructKind>>>({{"for", loop},
                                                                                  {"do", loop},
                                                                                  {"sections", sections},
                                                                                  {"single", single},
                                                                                  {"master", master},
                                                                                  {"masked", master},
                                                                                  {"barrier", stretch},
                                                                                  {"critical", critical},
                                                                                  {"atomic", atomic},
                                                                                  {"ordered", ordered},
                                                                                  {"taskwait", {}},
                                                                                  {"taskgroup", {}},
                                                                                  {"taskyield", {}},
                                                                                  {"task", task}});
    Directive directive{line, {}, take(text, "parallel")};
    const auto* const found =
        std::ranges::find_if(keywords, [&](const auto& one) { return text.starts_with(one.first); });
    if (found != keywords.end()) directive.kind = found->second;
    if (!directive.kind && !directive.starts_team) return std::nullopt;
    const std::size_t clause = text.find("schedule(");
    const bool says_static = clause != npos && text.substr(0, text.find_first_of(",)", clause)).ends_with("static");
    directive.is_static = directive.kind == loop && (clause == npos || says_static);
    const bool shares_work = directive.kind == loop || directive.kind == sections || directive.kind == single;
    directive.has_barrier = directive.kind == stretch || (shares_work && text.find("nowait") == npos);
    return directive;
}

}  // namespace

std::vector<Directive> find_directives(std::string_view source) {
    std::vector<Directive> directives;
    const std::vector<std::string_view> lines = split(source, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (lines[i].find_first_of("#$") == std::string_view::npos) continue;
        const int number = static_cast<int>(i) + 1;
        std::string whole = squeezed(lines[i]);
        while (i + 1 < lines.size() && (whole.ends_with('\\') || whole.ends_with('&'))) whole += squeezed(lines[++i]);
        std::string_view text = whole;
        if (!take_sentinel(text)) continue;
        if (const auto directive = parse_directive(text, number)) {
            directives.push_back(*directive);
        } else if (text.starts_with("end") && text.ends_with("nowait")) {  // Fortran has the clause at the end.
            const auto last =
                std::find_if(directives.rbegin(), directives.rend(), [](auto& one) { return one.has_barrier; });
            if (last != directives.rend()) last->has_barrier = false;
        }
    }
    return directives;
}

}  // namespace likwid_auto::collector
