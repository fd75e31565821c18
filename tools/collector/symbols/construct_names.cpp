#include "tools/collector/symbols/construct_names.h"

#include <algorithm>
#include <functional>

#include "core/base/text_buffer.h"
#include "support/files.h"
#include "tools/collector/symbols/function_name.h"

namespace likwid_auto::collector {
namespace {

using core::Anchor;
using core::ConstructKind;
using profile::Construct;
using Directives = std::vector<Directive>;

/// A call that the user wrote has its own line. One that the compiler made for a directive may not.
bool comes_from_directive(const Construct& construct) {
    return construct.traits().reported_as != ConstructKind::mutex && construct.kind != ConstructKind::lock;
}

bool is_standard_library(std::string_view module) {
    return is_c_library(module) || module.starts_with("libstdc++.so") || module.starts_with("libc++");
}

/// Moves a construct to the nearest directive of its kind. It stays "near" if another could be meant.
void snap_to_directive(Construct& construct, const Directives& directives) {
    constexpr int reach = 8;
    std::vector<int> lines;
    for (auto at = std::ranges::lower_bound(directives, construct.line - reach, {}, &Directive::line);
         at != directives.end() && at->line <= construct.line + reach; ++at) {
        if (at->kind == construct.kind && !at->is_static) lines.push_back(at->line);
    }
    if (lines.empty()) return;
    const int nearest = std::ranges::min(lines, {}, [&](int line) { return std::abs(line - construct.line); });
    construct.near = nearest != construct.line;
    if (lines.size() == 1) construct.line = nearest;
}

bool shapes_stretches(const Directive& one) {
    return one.starts_team || core::construct_kinds[*one.kind].family == core::ConstructFamily::stretch;
}

/// The directive with the barrier that GCC gave this line. That is mostly a line of the construct before the barrier.
/// It can also be that of the region, which tells only if the region has one barrier.
Directives::const_iterator find_barrier(const Directives& directives, int line) {
    const auto below = std::ranges::upper_bound(directives, line, {}, &Directive::line);
    if (below == directives.begin()) return directives.end();
    const auto above = std::prev(below);
    if (!above->starts_team) return above->has_barrier ? above : directives.end();
    const auto next_team = std::find_if(below, directives.end(), [](const Directive& one) { return one.starts_team; });
    const bool has_one = std::ranges::count(below, next_team, true, &Directive::has_barrier) == 1;
    return has_one ? std::ranges::find(below, next_team, true, &Directive::has_barrier) : directives.end();
}

/// Works out what a stretch holds, of which the runtime saw only the barrier at its end. That can be a static loop or
/// `master`, since the runtime would have seen any other construct begin.
void explain_stretch(Construct& stretch, Directives directives) {
    std::erase_if(directives, std::not_fn(shapes_stretches));
    auto held = find_barrier(directives, stretch.line);
    if (held == directives.end()) return;
    const bool is_exact = held->line == stretch.line;
    const auto begins_stretch = [&](Directives::const_iterator at) {
        return at == directives.begin() || std::prev(at)->starts_team || std::prev(at)->has_barrier;
    };
    if (held->kind == ConstructKind::stretch) {
        stretch.near = !is_exact;
        if (begins_stretch(held)) return;
        --held;
    }
    if (!begins_stretch(held) || !(held->is_static || held->kind == ConstructKind::master)) return;
    stretch.kind = *held->kind;
    stretch.schedule = held->is_static ? core::Schedule::fixed : core::Schedule::unknown;
    stretch.near = !is_exact;
    stretch.line = held->line;
}

/// "loop", "single block".
std::string noun_for(const Construct& construct) {
    using enum ConstructKind;
    const bool is_block = std::ranges::count(std::array{single, master, critical, ordered}, construct.kind) != 0;
    return fmt::format("{}{}", construct.traits().name, is_block ? " block" : "");
}

std::string file_and_line(const Construct& construct) {
    return fmt::format("{}:{}", core::base_name(construct.file), construct.line);
}

}  // namespace

/// The innermost place that is the program's own, or else the innermost of all.
ConstructNames::Place ConstructNames::place_of(const core::ConstructEntry& entry) const {
    const bool is_entry = entry.anchor == Anchor::function;
    std::optional<Place> innermost;
    for (const core::CodeAddress frame : entry.frames) {
        if (frame.module == 0) break;
        const core::CodeAddress address = is_entry ? frame : call_before(frame);
        Binary* binary = modules_.binary_at(frame);
        Place place{frame, {}, {}};
        if (binary != nullptr) place.source = binary->line_at(address.offset, is_entry).value_or(SourceLine{});
        place.function = modules_.function_at(address, is_fortran(place.source.file));
        if (!innermost) innermost = place;
        if (is_standard_library(modules_.name_at(frame))) continue;
        if (place.source.line == 0 && place.function.starts_with("std::")) continue;
        if (place.source.line == 0 || is_entry) return place;
        for (const InlinedCall& call : binary->inlined_calls_at(address.offset)) {
            if (call.at.line > 0 && !profile::is_system_header(call.at.file))
                return {frame, function_name(call.symbol, is_fortran(call.at.file)), call.at};
        }
    }
    return innermost.value_or(Place{});
}

/// None if the file is gone, or has been edited since the code was built.
const Directives& ConstructNames::directives_in(const std::string& file, core::CodeAddress of_code) {
    constexpr std::size_t limit_bytes = std::size_t{16} << 20;
    const auto [place, is_new] = directives_.try_emplace(file);
    const Binary* binary = modules_.binary_at(of_code);
    std::error_code error;
    if (!is_new || binary == nullptr || std::filesystem::last_write_time(file, error) > binary->modified_at() || error)
        return place->second;
    try {
        place->second = find_directives(read_text_file(file, limit_bytes));
    } catch (const InputError&) {
        // The constructs keep the lines that the compiler gave them.
    }
    return place->second;
}

/// For a construct without an address: a combined one such as `parallel for`, or the rest of a region.
void ConstructNames::name_whole_region(Construct& construct, const profile::Site& region, core::CodeAddress code) {
    construct.file = region.file;
    construct.line = region.line;
    if (construct.kind == ConstructKind::stretch && construct.ends_region && region.line > 0) {
        const Directives& directives = directives_in(region.file, code);
        const auto found = std::ranges::lower_bound(directives, region.line, {}, &Directive::line);
        if (found != directives.end() && found->line == region.line && found->starts_team && found->is_static) {
            construct.kind = ConstructKind::loop;
            construct.schedule = core::Schedule::fixed;
        }
    }
    const std::string kind = noun_for(construct);
    if (construct.kind == ConstructKind::stretch) {
        construct.name = construct.ends_region ? profile::last_stretch_name : "stretch up to the last barrier";
        construct.near = true;
    } else if (construct.is(core::ConstructFamily::stretch) && region.line > 0) {
        construct.name = fmt::format("{} at {}", kind, file_and_line(construct));
    } else {
        construct.name = fmt::format("{} in {}", kind, region.name);
        construct.near = true;
    }
}

/// GCC gives some of its calls the line of the whole region, or of an earlier barrier. The construct's own code mostly
/// lies just before its barrier, or just after the call that begins it.
int ConstructNames::line_beside(const Place& place, const core::ConstructEntry& entry,
                                const Directives& directives) const {
    const bool is_end = entry.anchor == Anchor::end;
    const std::uint64_t reach_bytes = is_end ? 100 : 400;
    Binary* binary = modules_.binary_at(place.address);
    const std::string_view function = binary->symbol_at(call_before(place.address).offset);
    for (std::uint64_t distance = 1; distance < reach_bytes; ++distance) {
        const std::uint64_t at = is_end ? place.address.offset - distance : place.address.offset + distance;
        if (binary->symbol_at(at) != function) break;
        const auto source = binary->line_at(at, false);
        if (!source || source->file != place.source.file || source->line == place.source.line) continue;
        if (source->line < place.source.line) break;
        if (directives.empty()) return source->line;
        const auto below = std::ranges::upper_bound(directives, source->line, {}, &Directive::line);
        if (below == directives.begin()) continue;
        const Directive& holder = *std::prev(below);
        if (is_end && holder.is_static && holder.line > place.source.line) return source->line;
        if (!is_end && holder.kind == entry.kind && !holder.is_static) return holder.line;
    }
    return place.source.line;
}

/// 0 for the first that came with this key, 1 for the second, and so on.
std::size_t ConstructNames::rank_among_owners(const std::string& key, std::uint64_t identity) {
    std::vector<std::uint64_t>& owners = owners_[key];
    const auto rank = static_cast<std::size_t>(std::ranges::find(owners, identity) - owners.begin());
    if (rank == owners.size()) owners.push_back(identity);
    return rank;
}

/// GCC's calls have no exact line, so this looks for the construct's directive in the source.
void ConstructNames::move_to_directive(Construct& construct, const core::ConstructEntry& entry, const Place& place,
                                       const profile::Site& region) {
    const Directives& directives = directives_in(construct.file, place.address);
    const bool has_regions_line = construct.file == region.file && construct.line == region.line;
    // A region that a macro wrote has no directive in the source, and those above it are not its own.
    const bool is_from_macro =
        has_regions_line && !std::ranges::binary_search(directives, region.line, {}, &Directive::line);
    const auto barrier = find_barrier(directives, construct.line);
    const bool is_doubtful = barrier == directives.end() ? has_regions_line : barrier->kind == ConstructKind::stretch;
    if (entry.anchor == Anchor::end ? is_doubtful : has_regions_line && entry.anchor == Anchor::start)
        construct.line = line_beside(place, entry, directives);
    const bool was_moved = construct.line != place.source.line;
    construct.near = true;
    if (entry.anchor != Anchor::end) {
        snap_to_directive(construct, directives);
    } else if (!is_from_macro) {
        explain_stretch(construct, directives);
    }
    construct.near = construct.near || was_moved || (has_regions_line && construct.line == region.line);
}

void ConstructNames::name_by_place(Construct& construct, const RecordedConstruct& recorded, const Place& place,
                                   const profile::Site& region) {
    construct.file = place.source.file;
    construct.line = place.source.line;
    const bool has_regions_line = construct.file == region.file && construct.line == region.line;
    if (const auto location = parse_clang_location(recorded.text)) {
        construct.file = location->file_or(construct.file);
        construct.line = location->line;
    } else if (construct.line > 0 && comes_from_directive(construct)) {
        move_to_directive(construct, recorded.entry, place, region);
    }
    // A directive has one barrier. If another has claimed it, this one's line is not to be trusted.
    const bool claims_directive = recorded.entry.anchor == Anchor::end && construct.line > 0;
    if (claims_directive &&
        rank_among_owners(fmt::format("{}:{}", construct.file, construct.line), place.address.offset) != 0) {
        construct = {.name = {}, .file = construct.file, .line = place.source.line, .near = true};
    }
    const bool is_end = recorded.entry.anchor == Anchor::end && construct.kind == ConstructKind::stretch;
    const std::string what = noun_for(construct) + (is_end ? " ending" : "");
    const std::string where = construct.line > 0 ? file_and_line(construct) : modules_.module_and_offset(place.address);
    if (place.function.empty() || (construct.line > 0 && comes_from_directive(construct))) {
        construct.name = fmt::format("{} {} {}", what, construct.near ? "near" : "at", where);
    } else {
        construct.name = fmt::format("{} in {} ({})", what, place.function, where);
    }
    if (!construct.near) return;
    // Two constructs must not be added up because they came out with one name. Copies that the compiler made of the
    // call that begins one have the same line, but so can different barriers.
    const bool goes_by_address = has_regions_line || recorded.entry.anchor == Anchor::end;
    const std::size_t rank =
        rank_among_owners(construct.file + construct.name,
                          goes_by_address ? place.address.offset : static_cast<std::uint64_t>(place.source.line));
    if (rank != 0) construct.name += fmt::format(" #{}", rank + 1);
}

/// A region's code that ends with the call has jumped to it, and has left no return address.
void ConstructNames::name_mpi_caller(Construct& caller, const Place& place, const profile::Site& region) const {
    const bool is_known = place.address.module != 0;
    caller.file = is_known ? place.source.file : region.file;
    caller.line = is_known ? place.source.line : region.line;
    if (!is_known) {
        if (region.traits().named_by == core::NamedBy::code) caller.name = "end of " + region.name;
        return;
    }
    const std::string where = caller.line > 0 ? file_and_line(caller) : modules_.module_and_offset(place.address);
    caller.name = place.function.empty() ? where : fmt::format("{} ({})", place.function, where);
}

void ConstructNames::update(const RecordCopy& record, const std::vector<NamedSite>& sites) {
    while (constructs_.size() < record.constructs.size()) {
        const RecordedConstruct& recorded = record.constructs[constructs_.size()];
        const core::ConstructEntry& entry = recorded.entry;
        Construct& construct = constructs_.emplace_back(Construct{
            .kind = entry.kind, .name = {}, .schedule = entry.schedule, .ends_region = entry.ends_region != 0});
        std::string& function = functions_.emplace_back();
        if (entry.kind == ConstructKind::gap) continue;
        const std::uint32_t site = record.contexts[entry.context - 1].site;
        if (const Place place = place_of(entry); entry.kind == ConstructKind::mpi) {
            name_mpi_caller(construct, place, sites[site - 1].site);
        } else if (place.address.module != 0) {
            name_by_place(construct, recorded, place, sites[site - 1].site);
            function = place.function;
        } else {
            name_whole_region(construct, sites[site - 1].site, record.sites[site - 1].entry.code);
        }
    }
}

}  // namespace likwid_auto::collector
