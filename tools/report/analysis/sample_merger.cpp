#include "tools/report/analysis/sample_merger.h"

#include <algorithm>

#include "tools/report/analysis/hot_spots.h"

namespace likwid_auto::report {

std::uint32_t SampleMerger::number_of(const Frame& frame) {
    const auto [place, is_new] = frame_numbers_.try_emplace(frame, merged_.frames.size());
    if (is_new) merged_.frames.push_back(frame);
    return place->second;
}

std::uint32_t SampleMerger::push(std::uint32_t caller, std::uint32_t frame) {
    const auto [place, is_new] =
        stack_numbers_.try_emplace(std::uint64_t{caller} << 32 | frame, merged_.stacks.size() + 1);
    if (!is_new) return place->second;
    const Frame last = merged_.frames[frame];
    StackSummary stack = caller == 0 ? StackSummary{} : merged_.summaries[caller - 1];
    stack.truncated = stack.truncated || last.function == profile::label::truncated;
    if (stack.line && !profile::is_own_line(merged_.frames[*stack.line])) stack.line.reset();
    if (!last.inlined) {
        const auto is_programs = [](const Frame& one) {
            return has_symbol(one) && profile::role_of(one.module) == profile::ModuleRole::program;
        };
        if (caller != 0 && is_programs(merged_.frames[stack.function])) stack.caller = stack.function;
        if (is_programs(last)) stack.caller.reset();
        stack.function = number_of({last.function, last.module});
        stack.line_is_call = true;
    }
    if (profile::is_own_line(last) || (!stack.line && last.line > 0)) {
        stack.line = frame;
        stack.line_is_call = false;
    }
    merged_.stacks.push_back({caller, frame});
    merged_.summaries.push_back(stack);
    return place->second;
}

/// A thread runs beside the region that created it, so its path begins with itself.
std::uint32_t SampleMerger::path_of(std::optional<int> context, const Contexts& contexts) {
    constexpr std::size_t deepest = 256;  // Regions further out do not get the sample.
    std::vector<std::size_t> regions;
    while (context && contexts.contains(*context) && regions.size() < deepest) {
        const Entry& entry = *contexts.at(*context);
        if (entry.stored->site.kind != RegionKind::program) regions.push_back(entry.region);
        context = entry.stored->site.traits().is_whole_life() ? std::nullopt : entry.stored->parent;
    }
    std::uint32_t path = 0;
    for (auto region = regions.rbegin(); region != regions.rend(); ++region) {
        const auto [place, is_new] = path_numbers_.try_emplace({path, *region}, merged_.paths.size() + 1);
        if (is_new) merged_.paths.push_back(place->first);
        path = place->second;
    }
    return path;
}

void SampleMerger::add_process(const profile::Profile& stored, std::span<const Entry> entries, std::size_t process,
                               bool has_breakdown) {
    if (has_breakdown) {
        own_rows_.clear();
        gap_rows_.clear();
    }
    if (!stored.samples) return;
    any_sampled_ = true;
    const profile::Samples& samples = *stored.samples;
    Contexts contexts;
    std::optional<std::size_t> program;
    for (const Entry& entry : entries) {
        contexts.emplace(entry.stored->context, &entry);
        if (entry.stored->site.kind == RegionKind::program) program = entry.region;
    }
    const auto region_of = [&](std::optional<int> context) {
        return context && contexts.contains(*context) ? std::optional(contexts.at(*context)->region) : std::nullopt;
    };

    // From the process's numbers to ours.
    std::vector<std::uint32_t> frames;
    std::vector<std::uint32_t> stacks{0};
    std::vector<std::uint32_t> loops{0};
    std::map<std::optional<int>, std::uint32_t> paths;
    frames.reserve(samples.frames.size());
    for (const Frame& frame : samples.frames) frames.push_back(number_of(frame));
    for (const profile::Stack& stack : samples.stacks)
        stacks.push_back(push(stacks[stack.caller], frames[stack.frame]));
    for (const profile::Loop& loop : samples.loops) {
        const auto [place, is_new] = loop_numbers_.try_emplace(loop, merged_.loops.size() + 1);
        if (is_new) merged_.loops.push_back(loop);
        loops.push_back(place->second);
    }
    for (const profile::SampleRow& one : samples.rows) {
        if (!paths.contains(one.context)) paths[one.context] = path_of(one.context, contexts);
        const MergedRow row{paths[one.context], stacks[one.stack], loops[one.loop], one.serial, one.weight};
        const auto [place, is_new] =
            row_numbers_.try_emplace({program, row.path, row.stack, row.loop, row.serial}, merged_.rows.size());
        if (is_new)
            merged_.rows.push_back(row);
        else
            merged_.rows[place->second].weight.add(row.weight);
        if (row.loop != 0 && row.stack != 0 && merged_.loops[row.loop - 1].vector_bits == 64) {
            auto& processes = merged_.in_scalar_loops[{merged_.summaries[row.stack - 1].function, row.loop}];
            if (processes.empty() || processes.back() != process) processes.push_back(process);
        }
        if (!has_breakdown) continue;
        own_rows_.push_back(row);
        if (row.serial && one.gap != 0)
            gap_rows_[{region_of(stored.gaps[one.gap - 1].after), region_of(stored.gaps[one.gap - 1].before)}]
                .push_back(row);
    }
    for (const profile::MemberSamples& member : samples.members) {
        if (const auto region = region_of(member.context))
            members_[{*region, process}].push_back({member.thread, frames[member.frame], member.weight});
    }
    merged_.unplaced.add(samples.unplaced);
}

void SampleMerger::give_rows_to_regions(Report& report) const {
    for (const auto& [key, row] : row_numbers_) {
        const auto add_to = [&, number = row](std::size_t region) {
            std::vector<std::uint32_t>& rows = report.regions[region].sample_rows;
            if (rows.empty() || rows.back() != number) rows.push_back(number);  // A region can be inside itself.
        };
        if (const auto program = std::get<0>(key)) add_to(*program);
        for (std::uint32_t path = merged_.rows[row].path; path != 0; path = merged_.paths[path - 1].outer)
            add_to(merged_.paths[path - 1].region);
    }
}

void SampleMerger::finish(Report& report) {
    if (!any_sampled_) return;
    give_rows_to_regions(report);
    const MergedSamples& samples = report.samples.emplace(std::move(merged_));
    for (Region& region : report.regions) region.hot = hot_spots(samples, rows_of(report, region));
    for (auto& [owner, members] : members_) {
        Region& region = report.regions[owner.first];
        if (owner.second == region.times.slowest) region.members = std::move(members);
    }
    for (Gap& gap : report.gaps) gap.hot = hot_spots(samples, gap_rows_[{gap.after, gap.before}]);
    std::vector<MergedRow> serial;
    std::ranges::copy_if(samples.rows, std::back_inserter(serial), &MergedRow::serial);
    report.hot = hot_spots(samples, samples.rows);
    report.serial_hot = hot_spots(samples, serial);
    if (report.job) report.own_hot = hot_spots(samples, own_rows_);
    std::erase_if(own_rows_, [](const MergedRow& row) { return !row.serial; });
    report.own_serial_hot = hot_spots(samples, own_rows_);
}

}  // namespace likwid_auto::report
