#include "tools/collector/sampling/sample_table.h"

namespace likwid_auto::collector {
namespace {

using profile::ModuleRole;
namespace label = profile::label;

bool is_runtime_or_ours(Location location) {
    return location.file != nullptr && location.file->role() >= ModuleRole::openmp_runtime;
}

bool lies_in_c_library(Location location) {
    return location.file != nullptr && location.file->role() == ModuleRole::c_library;
}

}  // namespace

std::uint32_t SampleTable::place_of(std::string_view label) {
    const auto [number, is_new] = label_numbers_.try_emplace(label, places_.size());
    if (is_new) {
        places_.push_back({.location = {}, .label = label});
        functions_.push_back(number->second);
    }
    return number->second;
}

std::uint32_t SampleTable::place_of(Location location, Unwinder& unwinder) {
    if (location.file == nullptr) return place_of(label::generated);
    const FileAddress key{location.file, location.address};
    if (const auto known = place_numbers_.find(key); known != place_numbers_.end()) return known->second;
    if (places_.size() >= 2 * most_stacks) return place_of(label::other);
    const auto number = static_cast<std::uint32_t>(places_.size());
    const CodeRange function = unwinder.function_at(location);
    places_.push_back({location, function});
    const FileAddress start{location.file, function.end != 0 ? function.start : location.address};
    functions_.push_back(function_numbers_.try_emplace(start, number).first->second);
    return place_numbers_[key] = number;
}

std::uint32_t SampleTable::push(std::uint32_t caller, std::uint32_t place) {
    const auto [number, is_new] = stack_numbers_.try_emplace({caller, place}, stacks_.size() + 1);
    if (is_new) stacks_.push_back({caller, place});
    return number->second;
}

std::uint32_t SampleTable::stack_of(const UnwoundStack& stack, Unwinder& unwinder) {
    std::span<const Location> frames = stack.frames;
    std::vector<std::uint32_t> places;  // Innermost first.
    // A hook that only passes a call on to the C library, such as pthread_mutex_lock, is no part of the stack.
    const auto first = std::ranges::find_if_not(frames, lies_in_c_library);
    if (first != frames.end() && is_runtime_or_ours(*first) &&
        (first == frames.begin() || first->file->role() == ModuleRole::openmp_runtime)) {
        places.push_back(place_of(first->file->role() == ModuleRole::profiler ? label::profiler : label::runtime));
        frames = std::span(first, frames.end());
    }
    for (const Location frame : frames) {
        if (!is_runtime_or_ours(frame)) places.push_back(place_of(frame, unwinder));
    }

    std::uint32_t number = stack.truncated ? stack_of(label::truncated) : 0;
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
        if (stacks_.size() >= most_stacks && !stack_numbers_.contains({number, *place})) {
            const profile::Stack alone{stack_of(label::truncated), places.front()};
            const bool has_room = stacks_.size() < 2 * most_stacks || stack_numbers_.contains(alone);
            return has_room ? push(alone.caller, alone.frame) : stack_of(label::other);
        }
        number = push(number, *place);
    }
    return number;
}

std::string_view SampleTable::label_of(std::uint32_t stack) const { return places_[stacks_[stack - 1].frame].label; }

void SampleTable::add(SampleTotals& totals, SampleKey key, profile::Weight weight) {
    if (totals.size() >= 2 * most_stacks && !totals.contains(key)) {
        key.construct = 0;
        key.stack = key.stack == 0 ? 0 : stack_of(label::other);
    }
    totals[key].add(weight);
}

void SampleTable::add_to_member(core::LoggedState state, std::uint32_t stack, profile::Weight weight) {
    const MemberKey key{state.context(), state.member(), functions_[stacks_[stack - 1].frame]};
    if (members_.size() < 4 * most_stacks || members_.contains(key)) members_[key].add(weight);
}

SampleSet SampleTable::copy() const {
    return {places_, stacks_, {totals_.begin(), totals_.end()}, {members_.begin(), members_.end()}, unplaced_, {}};
}

}  // namespace likwid_auto::collector
