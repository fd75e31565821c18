#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "tools/report/analysis/diff_match.h"
#include "tools/report/model/wording.h"

namespace likwid_auto::report {
namespace {

using Regions = std::vector<const Region*>;
using Key = std::tuple<RegionKind, std::string, std::string>;

/// The name without its line numbers and offsets.
std::string without_positions(std::string name) {
    for (const std::string_view mark : {":", "+0x"}) {
        const char* digits = mark == ":" ? "0123456789" : "0123456789abcdef";
        for (auto at = name.find(mark); at != std::string::npos; at = name.find(mark, at)) {
            at += mark.size();
            name.erase(at, name.find_first_not_of(digits, at) - at);
        }
    }
    return name;
}

/// The key by which regions of two runs are matched. The strict key has the function, the file and the call path. The
/// loose key still matches after a file or the program was renamed.
Key key_of(const profile::Site& site, const std::string& program, bool strict) {
    if (site.traits().named_by == core::NamedBy::tag) return {site.kind, site.name, ""};
    if (site.traits().named_by == core::NamedBy::command) return {site.kind, strict ? site.name : "", ""};
    if (strict) return {site.kind, site.function, without_positions(site.name)};
    return {site.kind, site.function, site.function.empty() && site.module != program ? site.module : ""};
}

double dissimilarity(const Region& one, const Region& other) {
    const auto ratio = [](double a, double b) { return std::fmin(std::abs(std::log(a / b)), 10); };
    return ratio(static_cast<double>(one.times.calls) + 1, static_cast<double>(other.times.calls) + 1) +
           ratio(one.times.wall_s + 1e-6, other.times.wall_s + 1e-6) / 2 +
           ratio(one.site.line + 100.0, other.site.line + 100.0) / 10;
}

/// For each region of `few`, returns the index of its match in `many`. An edit keeps a function's regions in order, so
/// this is a sequence alignment: skip those of `many` that make calls, times and lines agree best.
std::vector<std::size_t> align(const Regions& few, const Regions& many) {
    constexpr std::size_t most_cells = 20'000'000;
    std::size_t choices = many.size() - few.size() + 1;
    if (few.size() * choices > most_cells) choices = 1;
    // cost[s] is the lowest total cost of the regions matched so far, with at most s of `many` skipped.
    std::vector<double> cost(choices);
    std::vector<bool> skipped(few.size() * choices);
    for (std::size_t i = 0; i < few.size(); ++i) {
        for (std::size_t s = 0; s < choices; ++s) {
            cost[s] += dissimilarity(*few[i], *many[i + s]);
            skipped[i * choices + s] = s > 0 && cost[s - 1] <= cost[s];
            if (skipped[i * choices + s]) cost[s] = cost[s - 1];
        }
    }
    std::vector<std::size_t> partners(few.size());
    for (std::size_t i = few.size(), s = choices - 1; i-- > 0;) {
        while (skipped[i * choices + s]) --s;
        partners[i] = i + s;
    }
    return partners;
}

/// Moves matched pairs from the two lists to `matches`. The unmatched regions stay in the longer list.
void match_lists(Regions& before, Regions& after, std::vector<Match>& matches) {
    const auto position = [](const Region* region) {
        return std::tuple(region->site.line, region->site.name.size(), std::string_view(region->site.name));
    };
    std::ranges::sort(before, {}, position);
    std::ranges::sort(after, {}, position);
    const bool grew = before.size() <= after.size();
    Regions& few = grew ? before : after;
    Regions& many = grew ? after : before;
    const auto partners = align(few, many);
    for (std::size_t i = 0; i < few.size(); ++i) {
        const Region* partner = std::exchange(many[partners[i]], nullptr);
        matches.push_back(grew ? Match{few[i], partner} : Match{partner, few[i]});
    }
    few.clear();
    std::erase(many, nullptr);
}

/// In one build of a binary, a region is the same region or another one, whatever its calls and times. Those without
/// a partner are new or have vanished.
void match_same_code(Regions& before, Regions& after, std::vector<Match>& matches) {
    std::map<std::string_view, std::pair<bool, bool>> builds;
    for (const Region* region : before) builds[region->build_id].first = true;
    for (const Region* region : after) builds[region->build_id].second = true;
    builds.erase("");
    std::map<std::tuple<std::string_view, RegionKind, std::string_view, int, std::string_view>, Match> pairs;
    const auto take = [&](Regions& regions, const Region* Match::*side) {
        std::erase_if(regions, [&](const Region* region) {
            const auto build = builds.find(region->build_id);
            const profile::Site& site = region->site;
            if (build == builds.end() || build->second != std::pair(true, true)) return false;
            // Without a line, the offset alone tells the place, since the binary may have been renamed.
            const std::size_t offset = site.line == 0 ? site.name.find("+0x") : std::string::npos;
            const auto name = std::string_view(site.name).substr(offset == std::string::npos ? 0 : offset);
            const Region*& place = pairs[{region->build_id, site.kind, site.file, site.line, name}].*side;
            if (place != nullptr) return false;
            place = region;
            return true;
        });
    };
    take(before, &Match::before);
    take(after, &Match::after);
    for (const auto& [key, match] : pairs) matches.push_back(match);
}

Regions shown_regions(const Report& report) {
    Regions regions;
    for (const std::size_t index : report.shown) regions.push_back(&report.regions[index]);
    return regions;
}

}  // namespace

std::vector<Match> match_regions(const Report& before, const Report& after) {
    const std::string old_program = run_name(before);
    const std::string new_program = run_name(after);
    Regions vanished = shown_regions(before);
    Regions appeared = shown_regions(after);
    std::vector<Match> matches;
    match_same_code(vanished, appeared, matches);
    for (const bool strict : {true, false}) {
        std::map<Key, std::pair<Regions, Regions>> alike;
        for (const Region* region : std::exchange(vanished, {}))
            alike[key_of(region->site, old_program, strict)].first.push_back(region);
        for (const Region* region : std::exchange(appeared, {}))
            alike[key_of(region->site, new_program, strict)].second.push_back(region);
        for (auto& [key, lists] : alike) {
            match_lists(lists.first, lists.second, matches);
            vanished.insert(vanished.end(), lists.first.begin(), lists.first.end());
            appeared.insert(appeared.end(), lists.second.begin(), lists.second.end());
        }
    }
    for (const Region* region : vanished) matches.push_back({region, nullptr});
    for (const Region* region : appeared) matches.push_back({nullptr, region});
    return matches;
}

}  // namespace likwid_auto::report
