#include "tools/collector/builder/stretch_names.h"

#include <algorithm>

#include "core/base/text_buffer.h"
#include "support/text.h"
#include "tools/collector/builder/sample_builder.h"

namespace likwid_auto::collector {
namespace {

using profile::Frame;

/// A site, and the name that the stretch has so far. The same stretch in several contexts must keep one name.
using StretchKey = std::pair<std::uint32_t, std::string>;

/// A line beside the stretch's barrier, and the line that runs when it does. They differ if the first is a call.
using LinePair = std::pair<const Frame*, const Frame*>;

/// Both are null if the stack has no line of the program's own.
LinePair lines_of(const SampleSet& set, const FrameNames& names, std::uint32_t stack, const std::string& function) {
    LinePair lines{};
    for (; stack != 0; stack = set.stacks[stack - 1].caller) {
        const std::vector<std::uint32_t>& frames = names.places()[set.stacks[stack - 1].frame].frames;
        for (auto number = frames.rbegin(); number != frames.rend(); ++number) {
            const Frame& frame = names.frames()[*number];
            if (!profile::is_own_line(frame)) continue;
            lines = {&frame, lines.second != nullptr ? lines.second : &frame};
            if (frame.function == function) return lines;
        }
    }
    return lines;
}

/// Empty unless one line beside the barrier has enough samples.
std::optional<LinePair> hottest(const std::map<LinePair, profile::Weight>& lines) {
    constexpr std::uint64_t enough = 10;
    std::map<const Frame*, profile::Weight> outer;
    std::uint64_t samples = 0;
    for (const auto& [pair, weight] : lines) {
        outer[pair.first].add(weight);
        samples += weight.samples;
    }
    const Frame* first = std::ranges::max_element(outer, {}, [](auto& one) { return one.second.seconds; })->first;
    if (first == nullptr || samples < enough) return std::nullopt;
    const auto seconds_under_first = [&](auto& one) { return one.first.first == first ? one.second.seconds : 0; };
    return std::ranges::max_element(lines, {}, seconds_under_first)->first;
}

std::string line_text(const Frame& frame) { return fmt::format("{}:{}", core::base_name(frame.file), frame.line); }

}  // namespace

std::vector<profile::Construct> with_hottest_lines(const ConstructNames& constructs, const SampleSet& set,
                                                   const FrameNames& names, const RecordCopy& record) {
    std::vector<profile::Construct> named = constructs.constructs();
    const auto key_of = [&](std::size_t index) {
        return StretchKey(record.contexts[record.constructs[index].entry.context - 1].site, named[index].name);
    };
    std::map<std::uint32_t, std::size_t> last_stretches;  // By context.
    std::set<std::uint32_t> sites_with_barriers;          // A region without one is not divided, and has its own name.
    for (std::size_t i = 0; i < named.size(); ++i) {
        if (named[i].is(core::ConstructFamily::stretch) && !named[i].ends_region)
            sites_with_barriers.insert(key_of(i).first);
        if (named[i].ends_region && !last_stretches.try_emplace(record.constructs[i].entry.context, i).second)
            last_stretches[record.constructs[i].entry.context] = SIZE_MAX;  // The region ends in several ways.
    }
    std::map<StretchKey, std::map<LinePair, profile::Weight>> lines;
    for (const auto& [key, weight] : set.totals) {
        std::size_t index = key.construct - 1;
        if (key.construct == core::LoggedState::last_stretch) {
            const auto last = last_stretches.find(team_around(record, key.context));
            index = last == last_stretches.end() ? SIZE_MAX : last->second;
        }
        if (index >= named.size() || named[index].kind != core::ConstructKind::stretch) continue;
        lines[key_of(index)][lines_of(set, names, key.stack, constructs.functions()[index])].add(weight);
    }

    std::map<StretchKey, std::pair<std::string, const Frame*>> renamed;
    std::map<StretchKey, int> uses;
    for (const auto& [key, of_stretch] : lines) {
        const auto pair = hottest(of_stretch);
        if (!pair || !sites_with_barriers.contains(key.first)) continue;
        const auto [beside, running] = *pair;
        std::string name = "stretch at " + line_text(*beside);
        if (const int use = ++uses[{key.first, name}]; use > 1) name += fmt::format(" #{}", use);
        if (running != beside) name += fmt::format(", in {} ({})", running->function, line_text(*running));
        renamed[key] = {name, beside};
    }
    for (std::size_t i = 0; i < named.size(); ++i) {
        const auto found = named[i].kind == core::ConstructKind::stretch ? renamed.find(key_of(i)) : renamed.end();
        if (found == renamed.end()) continue;
        named[i].name = found->second.first;
        named[i].file = found->second.second->file;
        named[i].line = found->second.second->line;
        named[i].near = false;
    }
    return named;
}

}  // namespace likwid_auto::collector
