#include "tools/collector/builder/sample_builder.h"

#include <algorithm>
#include <cmath>

namespace likwid_auto::collector {
namespace {

using profile::SampleRow;
using profile::Weight;
namespace label = profile::label;

/// Gives equal values one number, from `first` on.
template <typename Value>
std::uint32_t intern(std::map<Value, std::uint32_t>& numbers, std::vector<Value>& list, const Value& value,
                     std::size_t first) {
    const auto [place, is_new] = numbers.try_emplace(value, list.size() + first);
    if (is_new) list.push_back(value);
    return place->second;
}

auto key_of(const SampleRow& row) {
    return std::tuple(row.context, row.activity, row.stack, row.loop, row.serial, row.gap);
}

/// Adds up the rows that differ only in weight, and puts the heaviest first.
void merge_rows(std::vector<SampleRow>& rows) {
    std::ranges::sort(rows, {}, key_of);
    std::vector<SampleRow> merged;
    for (const SampleRow& row : rows) {
        if (merged.empty() || key_of(merged.back()) != key_of(row))
            merged.push_back(row);
        else
            merged.back().weight.add(row.weight);
    }
    std::ranges::stable_sort(merged, std::greater{}, [](const SampleRow& row) { return row.weight.seconds; });
    rows = std::move(merged);
}

class SampleBuilder {
public:
    SampleBuilder(const SampleSet& set, const FrameNames& names, const RecordCopy& record, const KeptContexts& kept)
        : set_(set), names_(names), record_(record), kept_(kept) {}

    profile::Samples build(const profile::Profile& profile) {
        name_stacks();
        add_rows(profile.gaps);
        if (profile.usage) limit_system_time(profile.usage->system_s);
        if (!profile.process.partial) add_unsampled_threads(profile.regions);
        shorten_light_stacks();
        for (SampleRow& row : result_.rows) {
            row.stack = keep_stack(row.stack);
            if (row.loop != 0) row.loop = intern(kept_loops_, result_.loops, loops_[row.loop - 1], 1);
        }
        add_members();
        result_.unplaced = set_.unplaced;
        return std::move(result_);
    }

private:
    // Frames that no place may have needed.
    static constexpr std::uint32_t truncated_frame = UINT32_MAX;
    static constexpr std::uint32_t other_frame = UINT32_MAX - 1;
    static constexpr std::uint32_t unsampled_frame = UINT32_MAX - 2;

    [[nodiscard]] const profile::Frame& frame(std::uint32_t number) const {
        static const std::array<profile::Frame, 3> labels{
            {{std::string(label::unsampled)}, {std::string(label::other)}, {std::string(label::truncated)}}};
        return number >= unsampled_frame ? labels.at(number - unsampled_frame) : names_.frames()[number];
    }

    std::uint32_t push(std::uint32_t caller, std::uint32_t frame, std::uint32_t function) {
        const std::uint32_t number = intern(stack_numbers_, stacks_, {caller, frame}, 1);
        if (functions_.size() < number) functions_.push_back(function);
        return number;
    }

    void name_stacks() {
        named_stacks_.push_back(0);
        for (const profile::Stack& stack : set_.stacks) {
            std::uint32_t number = named_stacks_[stack.caller];
            const NamedPlace& place = names_.places()[stack.frame];
            const std::string_view text = set_.places[stack.frame].label;
            if (text == label::truncated || text == label::other) {
                const std::uint32_t own = text == label::other ? other_frame : truncated_frame;
                number = push(number, own, own);
            } else {
                for (const std::uint32_t frame : place.frames) number = push(number, frame, place.function);
            }
            named_stacks_.push_back(number);
        }
    }

    /// The program's own row stands for no region.
    [[nodiscard]] std::optional<int> region_of(std::uint32_t context) const {
        const std::optional<int> kept = context < kept_.size() ? kept_[context] : std::nullopt;
        if (!kept) return std::nullopt;
        const std::uint32_t site = record_.contexts[static_cast<std::size_t>(*kept) - 1].site;
        return record_.sites[site - 1].entry.kind == core::RegionKind::program ? std::nullopt : kept;
    }

    void add_rows(const std::vector<profile::Gap>& gaps) {
        std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> gap_numbers;
        for (const profile::Gap& gap : gaps)
            gap_numbers.try_emplace({gap.after.value_or(0), gap.before.value_or(0)}, gap_numbers.size() + 1);
        for (const auto& [key, weight] : set_.totals) {
            std::pair<std::uint32_t, std::uint32_t> ends{0, 0};
            if (key.construct == SampleKey::still_open) ends.first = record_.process.last_team;
            if (key.construct - 1 < record_.constructs.size()) {
                const core::ConstructEntry& entry = record_.constructs[key.construct - 1].entry;
                if (entry.kind == core::ConstructKind::gap) ends = {entry.after, entry.context};
            }
            const auto gap = key.serial ? gap_numbers.find(ends) : gap_numbers.end();
            SampleRow row{region_of(key.context),
                          key.activity,
                          named_stacks_[key.stack],
                          0,
                          key.serial,
                          gap == gap_numbers.end() ? 0 : gap->second,
                          weight};
            if (key.stack != 0) {
                if (const auto& loop = names_.places()[set_.stacks[key.stack - 1].frame].loop)
                    row.loop = intern(loop_numbers_, loops_, *loop, 1);
            }
            result_.rows.push_back(row);
        }
        merge_rows(result_.rows);
    }

    /// A sample also fails to come while a hypervisor has taken the CPU away. The kernel's own figure tells them apart.
    void limit_system_time(double system_s) {
        const auto is_system = [&](const SampleRow& row) {
            return row.stack != 0 && frame(stacks_[row.stack - 1].frame).function == label::system;
        };
        double sampled_s = 0;
        for (const SampleRow& row : result_.rows) sampled_s += is_system(row) ? row.weight.seconds : 0;
        // That figure is itself sampled, at the scheduler's ticks.
        const double most_s = system_s + 0.01 + 0.2 * std::sqrt(system_s);
        if (sampled_s <= most_s) return;
        for (SampleRow& row : result_.rows) {
            if (!is_system(row)) continue;
            const double samples = std::round(static_cast<double>(row.weight.samples) * most_s / sampled_s);
            row.weight = {static_cast<std::uint64_t>(samples), row.weight.seconds * most_s / sampled_s};
        }
        std::erase_if(result_.rows, [](const SampleRow& row) { return row.weight.samples == 0; });
    }

    /// A thread that lives for less than a period has no sample. Without a row for its time, all other shares would be
    /// too large.
    void add_unsampled_threads(const std::vector<profile::Region>& regions) {
        std::map<int, double> cpu_s;
        for (const profile::Region& region : regions) {
            if (region.site.kind != core::RegionKind::thread || region.group != 0) continue;
            for (const profile::ThreadRow& row : region.threads) cpu_s[region.context] += row.cpu_s.value_or(0);
        }
        std::map<int, double> sampled_s;
        for (const SampleRow& row : result_.rows) {
            int context = row.context.value_or(0);
            while (context != 0 && !cpu_s.contains(context))
                context = static_cast<int>(record_.contexts[static_cast<std::size_t>(context) - 1].parent);
            sampled_s[context] += row.weight.seconds;
        }
        for (const auto& [context, seconds] : cpu_s) {
            const double missing_s = seconds - sampled_s[context];
            if (missing_s < std::max(0.03, 0.15 * seconds)) continue;
            result_.rows.push_back(
                {.context = context, .stack = push(0, unsampled_frame, unsampled_frame), .weight = {0, missing_s}});
        }
    }

    /// The stack's last function, with what is inlined in it.
    std::uint32_t without_callers(std::uint32_t stack) {
        std::vector<std::uint32_t> frames;
        for (std::uint32_t at = stack; frames.empty() || frame(frames.back()).inlined; at = stacks_[at - 1].caller)
            frames.push_back(stacks_[at - 1].frame);
        std::uint32_t number = push(0, truncated_frame, truncated_frame);
        for (auto one = frames.rbegin(); one != frames.rend(); ++one)
            number = push(number, *one, functions_[stack - 1]);
        return number;
    }

    /// Returns where the rows begin that do not fit a budget of stacks. It counts each row as one more.
    std::size_t end_of_budget(std::size_t first, std::size_t budget, std::vector<bool>& is_paid) const {
        is_paid.resize(stacks_.size() + 1);
        std::size_t spent = 0;
        for (; first < result_.rows.size() && spent < budget; ++first, ++spent) {
            for (std::uint32_t at = result_.rows[first].stack; at != 0 && !is_paid[at]; at = stacks_[at - 1].caller) {
                is_paid[at] = true;
                ++spent;
            }
        }
        return first;
    }

    /// The heaviest rows stay whole. Lighter ones lose their callers, then their lines, and at last their functions.
    void shorten_light_stacks() {
        std::vector<bool> is_paid;
        std::size_t first = 0;
        const auto shorten_after = [&](std::size_t budget, auto shortened) {
            first = end_of_budget(first, budget, is_paid);
            std::vector<SampleRow> light(result_.rows.begin() + static_cast<std::ptrdiff_t>(first), result_.rows.end());
            result_.rows.resize(first);
            for (SampleRow& row : light) {
                if (row.stack != 0 && !frame(functions_[row.stack - 1]).module.empty()) shortened(row);
            }
            merge_rows(light);
            result_.rows.insert(result_.rows.end(), light.begin(), light.end());
        };
        shorten_after(4000, [&](SampleRow& row) { row.stack = without_callers(row.stack); });
        shorten_after(1500, [&](SampleRow& row) {
            const std::uint32_t function = functions_[row.stack - 1];
            row.stack = push(push(0, truncated_frame, truncated_frame), function, function);
            row.loop = 0;
        });
        shorten_after(1000, [&](SampleRow& row) { row.stack = push(0, other_frame, other_frame); });
        merge_rows(result_.rows);
    }

    std::uint32_t keep_frame(std::uint32_t number) {
        const auto [place, is_new] = kept_frames_.try_emplace(number, result_.frames.size());
        if (is_new) result_.frames.push_back(frame(number));
        return place->second;
    }

    std::uint32_t keep_stack(std::uint32_t stack) {
        kept_stacks_.resize(stacks_.size() + 1);
        std::vector<std::uint32_t> missing;
        for (std::uint32_t at = stack; at != 0 && kept_stacks_[at] == 0; at = stacks_[at - 1].caller)
            missing.push_back(at);
        for (auto at = missing.rbegin(); at != missing.rend(); ++at) {
            result_.stacks.push_back({kept_stacks_[stacks_[*at - 1].caller], keep_frame(stacks_[*at - 1].frame)});
            kept_stacks_[*at] = static_cast<std::uint32_t>(result_.stacks.size());
        }
        return kept_stacks_[stack];
    }

    /// Only the main functions of each member, in the teams that have a hundredth of the samples.
    void add_members() {
        constexpr std::size_t most_functions = 8;
        std::map<std::pair<std::uint32_t, std::uint32_t>, std::map<std::uint32_t, Weight>> members;
        std::map<std::uint32_t, double> teams_s;
        double all_s = 0;
        for (const auto& [key, weight] : set_.members) {
            const std::uint32_t team = team_around(record_, key.context);
            if (team == 0 || kept_[team] != team) continue;
            members[{team, key.member}][names_.places()[key.function].function].add(weight);
            teams_s[team] += weight.seconds;
            all_s += weight.seconds;
        }
        for (const auto& [member, by_function] : members) {
            if (teams_s[member.first] < 0.01 * all_s) continue;
            std::vector<std::pair<std::uint32_t, Weight>> functions(by_function.begin(), by_function.end());
            std::ranges::stable_sort(functions, std::greater{}, [](const auto& one) { return one.second.seconds; });
            functions.resize(std::min(functions.size(), most_functions));
            for (const auto& [function, weight] : functions) {
                result_.members.push_back(
                    {static_cast<int>(member.first), static_cast<int>(member.second), keep_frame(function), weight});
            }
        }
    }

    const SampleSet& set_;
    const FrameNames& names_;
    const RecordCopy& record_;
    const KeptContexts& kept_;

    // All stacks and loops, by name. The frames are those of `names_`.
    std::vector<profile::Stack> stacks_;
    std::vector<std::uint32_t> functions_;  // For each of those, its last function that is not inlined.
    std::map<profile::Stack, std::uint32_t> stack_numbers_;
    std::vector<std::uint32_t> named_stacks_;  // By the numbers in `set_`.
    std::vector<profile::Loop> loops_;
    std::map<profile::Loop, std::uint32_t> loop_numbers_;

    // From those to the numbers in the result.
    std::map<std::uint32_t, std::uint32_t> kept_frames_;
    std::vector<std::uint32_t> kept_stacks_;
    std::map<profile::Loop, std::uint32_t> kept_loops_;
    profile::Samples result_;
};

}  // namespace

std::uint32_t team_around(const RecordCopy& record, std::uint32_t context) {
    for (; context - 1 < record.contexts.size(); context = record.contexts[context - 1].parent) {
        if (core::region_kinds[record.sites[record.contexts[context - 1].site - 1].entry.kind].is_team())
            return context;
    }
    return 0;
}

profile::Samples build_samples(const SampleSet& set, const FrameNames& names, const RecordCopy& record,
                               const KeptContexts& kept, const profile::Profile& profile) {
    return SampleBuilder(set, names, record, kept).build(profile);
}

}  // namespace likwid_auto::collector
