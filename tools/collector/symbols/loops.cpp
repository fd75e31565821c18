#include "tools/collector/symbols/loops.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <set>
#include <span>

namespace likwid_auto::collector {
namespace {

using Body = std::span<const Instruction* const>;

void describe_arithmetic(profile::Loop& loop, Body body) {
    std::map<int, int> work_by_width;
    for (const Instruction* instruction : body) {
        if (instruction->arithmetic_bits != 0)
            work_by_width[instruction->arithmetic_bits] += instruction->arithmetic_bits;
        loop.fma = loop.fma || instruction->is_fma;
    }
    int most = 0;
    for (const auto& [width, work] : work_by_width) {
        if (work < most) continue;
        most = work;
        loop.vector_bits = width;
    }
    loop.mixed = work_by_width.contains(64) && work_by_width.size() > 1;
}

/// Follows floating-point values through one iteration, to see which of them feed themselves in the next.
class ValueFlow {
public:
    explicit ValueFlow(Body body) {
        for (const Instruction* instruction : body) changed_registers_ |= instruction->changed_registers;
        for (const Instruction* instruction : body) follow(*instruction);
    }

    void describe(profile::Loop& loop) const {
        bool recurs = false;
        for (std::size_t place = 0; place < sources_.size(); ++place) {
            Sources reached = sources_[place];
            for (Sources before; before != reached;) {
                before = reached;
                for (std::size_t other = 0; other < sources_.size(); ++other)
                    reached.add(before, other, sources_[other]);
            }
            loop.sums = loop.sums || reached.addends[place];
            recurs = recurs || reached.others[place];
        }
        loop.elementwise = walks_arrays_ && !is_opaque_ && !recurs && loop.vector_bits != 0;
        loop.sums = loop.sums && loop.elementwise;
    }

private:
    static constexpr std::size_t most_places = 128;

    /// The places whose values at the start of the iteration went into a value.
    struct Sources {
        std::bitset<most_places> addends;
        std::bitset<most_places> others;

        void add(const Sources& more, bool as_addend) {
            (as_addend ? addends : others) |= more.addends;
            others |= more.others;
        }
        /// Goes back by one more iteration, through one place.
        void add(const Sources& reached, std::size_t place, const Sources& of_place) {
            if (reached.addends[place]) add(of_place, true);
            if (reached.others[place]) add(of_place, false);
        }
        bool operator==(const Sources&) const = default;
    };

    /// Empty for an element of an array, which is another one in each iteration.
    std::optional<std::size_t> place_of(const Operand& operand) {
        const auto changes = [&](int number) { return number >= 0 && (changed_registers_ >> number & 1) != 0; };
        if (changes(operand.base) || changes(operand.index)) {
            walks_arrays_ = true;
            return std::nullopt;
        }
        const std::tuple key(operand.vector, operand.base, operand.index, operand.displacement);
        if (places_.size() == most_places && !places_.contains(key)) {
            is_opaque_ = true;
            return std::nullopt;
        }
        const auto [place, is_new] = places_.try_emplace(key, places_.size());
        if (is_new) {
            sources_.emplace_back();
            is_written_.push_back(false);
        }
        return place->second;
    }

    void follow(const Instruction& instruction) {
        is_opaque_ = is_opaque_ || instruction.is_call || instruction.is_opaque;
        Sources result;
        for (const Operand& operand : instruction.operands) {
            const auto place = operand.is_read ? place_of(operand) : std::nullopt;
            if (!place) continue;
            Sources value = sources_[*place];
            if (!is_written_[*place]) value.addends.set(*place);
            result.add(value, operand.is_addend);
        }
        for (const Operand& operand : instruction.operands) {
            const auto place = operand.is_written ? place_of(operand) : std::nullopt;
            if (!place) continue;
            sources_[*place] = result;
            is_written_[*place] = true;
        }
    }

    std::uint32_t changed_registers_ = 0;
    std::map<std::tuple<int, int, int, std::int64_t>, std::size_t> places_;
    std::vector<Sources> sources_;  // By place: of the value last written to it.
    std::vector<bool> is_written_;
    bool walks_arrays_ = false;
    bool is_opaque_ = false;
};

/// Whether it loads an element that one of the last few iterations has stored, as x[i] = x[i - 1] does. This sees only
/// those that it reaches through the same registers.
bool reloads_own_results(Body body) {
    constexpr std::int64_t most_iterations = 8;
    std::map<int, std::int64_t> moved;  // By register: how far it has moved in this iteration.
    const auto along = [&](const Operand& operand) {
        return moved[operand.base] + operand.scale * moved[operand.index];
    };
    std::map<std::tuple<int, int, int>, std::vector<Operand>> arrays;
    for (const Instruction* instruction : body) {
        for (Operand operand : instruction->operands) {
            operand.displacement += along(operand);
            if (operand.vector < 0) arrays[{operand.base, operand.index, operand.scale}].push_back(operand);
        }
        if (instruction->step) moved[std::countr_zero(instruction->changed_registers)] += *instruction->step;
    }
    for (const auto& [registers, uses] : arrays) {
        std::set<std::int64_t> stored;
        for (const Operand& use : uses) {
            if (use.is_written) stored.insert(use.displacement);
        }
        for (const Operand& use : uses) {
            for (std::int64_t back = 1; back <= most_iterations && use.is_read && along(use) != 0; ++back) {
                if (stored.contains(use.displacement + back * along(use))) return true;
            }
        }
    }
    return false;
}

/// The nodes that the edges lead to from these, and these themselves.
std::vector<bool> reached_from(std::vector<std::size_t> pending, const std::vector<std::vector<std::size_t>>& edges) {
    std::vector<bool> reached(edges.size());
    while (!pending.empty()) {
        const std::size_t node = pending.back();
        pending.pop_back();
        if (reached[node]) continue;
        reached[node] = true;
        pending.insert(pending.end(), edges[node].begin(), edges[node].end());
    }
    return reached;
}

}  // namespace

FunctionLoops::FunctionLoops(std::vector<Instruction> code) : code_(std::move(code)) {
    std::map<std::size_t, std::size_t> last_jumps;  // By target.
    for (std::size_t i = 0; i < code_.size(); ++i) {
        if (const auto target = index_of(code_[i].target); target && *target <= i) last_jumps[*target] = i;
    }
    for (const auto& [first, last] : last_jumps) candidates_.push_back({first, last});
    std::ranges::stable_sort(candidates_, {}, [](const Candidate& one) { return one.last - one.first; });
}

std::optional<std::size_t> FunctionLoops::index_of(std::optional<std::uint64_t> address) const {
    if (!address) return std::nullopt;
    const auto found = std::ranges::upper_bound(code_, *address, {}, &Instruction::end);
    if (found == code_.end() || found->address > *address) return std::nullopt;
    return found - code_.begin();
}

/// Not every jump back closes a loop: a rare branch that the compiler has moved to the function's end returns by one.
void FunctionLoops::examine(Candidate& candidate) const {
    const std::size_t count = candidate.last + 1 - candidate.first;
    std::vector<std::vector<std::size_t>> successors(count);
    std::vector<std::vector<std::size_t>> predecessors(count);
    for (std::size_t i = 0; i < count; ++i) {
        const Instruction& instruction = code_[candidate.first + i];
        const std::size_t target = index_of(instruction.target).value_or(code_.size()) - candidate.first;
        for (const std::size_t next : {instruction.falls_through ? i + 1 : count, target}) {
            if (next >= count) continue;
            successors[i].push_back(next);
            predecessors[next].push_back(i);
        }
    }
    candidate.body = reached_from({0}, successors);
    const std::vector<bool> returns = reached_from(predecessors[0], predecessors);
    std::vector<const Instruction*> body;
    bool has_inner_loop = false;
    for (std::size_t i = 0; i < count; ++i) {
        candidate.body[i] = candidate.body[i] && returns[i];
        if (!candidate.body[i]) continue;
        body.push_back(&code_[candidate.first + i]);
        has_inner_loop =
            has_inner_loop || std::ranges::any_of(successors[i], [&](auto to) { return to != 0 && to <= i; });
    }
    candidate.loop.offset = code_[candidate.first].address;
    describe_arithmetic(candidate.loop, body);
    if (!has_inner_loop && !reloads_own_results(body)) ValueFlow(body).describe(candidate.loop);
}

const profile::Loop* FunctionLoops::loop_at(std::uint64_t address) {
    const auto index = index_of(address);
    if (!index) return nullptr;
    for (Candidate& candidate : candidates_) {
        if (*index < candidate.first || *index > candidate.last) continue;
        if (candidate.body.empty()) examine(candidate);
        if (candidate.body[*index - candidate.first]) return &candidate.loop;
    }
    return nullptr;
}

}  // namespace likwid_auto::collector
