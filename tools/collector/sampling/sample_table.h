// The samples so far, added up by stack. They have addresses, and no names yet. The table's size is bounded.
#pragma once

#include <map>

#include "core/record/thread_log.h"
#include "tools/collector/sampling/unwinder.h"

namespace likwid_auto::collector {

/// An instruction, or else one of profile::label.
struct CodePlace {
    Location location;
    CodeRange function{};
    std::string_view label{};
};

struct SampleKey {
    /// In the place of a construct's number: the stretch or gap has not ended yet.
    static constexpr std::uint32_t still_open = UINT32_MAX;

    std::uint32_t context = 0;
    std::uint32_t construct = 0;  // The stretch or gap, as in core::LoggedState::ended(); 0 if unknown.
    std::uint32_t stack = 0;
    core::Activity activity{};
    bool serial = false;

    auto operator<=>(const SampleKey&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct MemberKey {
    std::uint32_t context = 0;
    std::uint32_t member = 0;
    std::uint32_t function = 0;  // The first place in it that was sampled.

    auto operator<=>(const MemberKey&) const = default;  // NOLINT(modernize-use-nullptr)
};

using SampleTotals = std::map<SampleKey, profile::Weight>;

/// A copy of the table. Places and stacks keep their numbers from one copy to the next. The application may have
/// overwritten the numbers of contexts and constructs.
struct SampleSet {
    std::vector<CodePlace> places;
    std::vector<profile::Stack> stacks;  // Their frames are places.
    std::vector<std::pair<SampleKey, profile::Weight>> totals;
    std::vector<std::pair<MemberKey, profile::Weight>> members;
    profile::Weight unplaced;
    std::vector<std::string> notes;
};

class SampleTable {
public:
    /// Past this many stacks, new ones lose their callers. Past twice as many, or as many totals, they are "[other]".
    static constexpr std::size_t most_stacks = 50'000;

    /// The number of a stack. Time in an OpenMP runtime or in our library is one label under the code that called it.
    [[nodiscard]] std::uint32_t stack_of(const UnwoundStack& stack, Unwinder& unwinder);
    [[nodiscard]] std::uint32_t stack_of(std::string_view label) { return push(0, place_of(label)); }
    [[nodiscard]] std::string_view label_of(std::uint32_t stack) const;

    /// Adds to `totals`, which are the table's own or wait for their stretch to end.
    void add(SampleTotals& totals, SampleKey key, profile::Weight weight);
    void add(SampleKey key, profile::Weight weight) { add(totals_, key, weight); }
    void add_to_member(core::LoggedState state, std::uint32_t stack, profile::Weight weight);
    void add_unplaced(profile::Weight weight) { unplaced_.add(weight); }

    [[nodiscard]] SampleSet copy() const;

private:
    using FileAddress = std::pair<const CodeFile*, std::uint64_t>;

    std::uint32_t place_of(std::string_view label);
    std::uint32_t place_of(Location location, Unwinder& unwinder);
    std::uint32_t push(std::uint32_t caller, std::uint32_t place);

    std::vector<CodePlace> places_;
    std::vector<std::uint32_t> functions_;  // For each place, the first one in its function.
    std::map<FileAddress, std::uint32_t> place_numbers_;
    std::map<FileAddress, std::uint32_t> function_numbers_;
    std::map<std::string_view, std::uint32_t> label_numbers_;
    std::vector<profile::Stack> stacks_;
    std::map<profile::Stack, std::uint32_t> stack_numbers_;
    SampleTotals totals_;
    std::map<MemberKey, profile::Weight> members_;
    profile::Weight unplaced_;
};

}  // namespace likwid_auto::collector
