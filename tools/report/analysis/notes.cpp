#include "tools/report/analysis/notes.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/report/model/short_names.h"
#include "tools/report/model/wording.h"

namespace likwid_auto::report {
namespace {

/// A note on the incomplete processes with this liveness, if there are any.
std::optional<std::string> state_note(const Report& report, profile::Liveness liveness) {
    std::vector<std::string> names;
    double checkpoint_at = 0;
    for (const Source& source : report.sources) {
        if (source.plain || source.process.complete || source.liveness != liveness) continue;
        // A process writes one profile for each program that it execs, so list its name only once.
        if (names.empty() || names.back() != process_name(source)) names.push_back(process_name(source));
        checkpoint_at = std::max(checkpoint_at, source.process.written_at);
    }
    if (names.empty()) return std::nullopt;
    constexpr double year_9999 = 2.5e11;
    const std::string time =
        fmt::format("{:%F %T} UTC", fmt::gmtime(static_cast<std::time_t>(std::min(checkpoint_at, year_9999))));
    const std::string who = first_few(names);
    switch (liveness) {
        case profile::Liveness::ended: return fmt::format("Incomplete: {} ended without exit handlers.", who);
        case profile::Liveness::live: return fmt::format("Still running at the last checkpoint, {}: {}.", time, who);
        case profile::Liveness::gone:
            return fmt::format(
                "Incomplete: calls of {} after the checkpoint of {} are missing, and no collector writes this file any "
                "more. If it was killed with the job, starting the program through likwid-auto keeps every call.",
                who, time);
        case profile::Liveness::overdue: break;
    }
    return fmt::format(
        "Incomplete: there has been no checkpoint of {} since {}. The job was killed or is suspended, or this file is "
        "a copy.",
        who, time);
}

/// A note for when threads were off their CPUs for much of their work. The findings discount waits that this could
/// explain, so the reader should be told.
std::optional<std::string> disturbance_note(const Report& report) {
    double work_s = 0;
    double cpu_s = 0;
    for (const Region& region : report.regions) {
        if (!region.site.traits().is_team() || region.in_team) continue;
        for (const Measurement& measurement : region.measurements) {
            for (const ProcessPart& part : measurement.parts) {
                for (const ThreadRow& row : part.threads) {
                    work_s += row.work_s();
                    cpu_s += row.cpu_s.value_or(row.work_s());
                }
            }
        }
    }
    if (work_s < 0.1 || cpu_s > 0.75 * work_s) return std::nullopt;
    return fmt::format(
        "Threads were off their CPUs for {}% of their parallel work: asleep, in I/O, or displaced by "
        "other threads or load.",
        percent_text(work_s - cpu_s, work_s));
}

/// A note for when the samples miss so much that their shares may mislead.
std::optional<std::string> sampling_note(const Report& report) {
    constexpr double least_missing_s = 0.3;
    if (!report.samples) return std::nullopt;
    double cpu_s = 0;
    double sampled_s = 0;
    for (const Source& source : report.sources) {
        if (!source.usage || source.process.partial) continue;
        cpu_s += source.usage->cpu_s;
        sampled_s += source.sampled_s.value_or(0);
    }
    const double unplaced_s = report.samples->unplaced.seconds;
    if (unplaced_s > 0.1 * report.hot.work.seconds && unplaced_s > 0.05) {
        return fmt::format(
            "Hot spots leave out {} s of CPU time, whose samples the collector read too late to tell "
            "their regions. It may have had no CPU.",
            seconds_text(unplaced_s));
    }
    if (cpu_s - sampled_s < std::max(least_missing_s, 0.25 * cpu_s)) return std::nullopt;
    return fmt::format(
        "Samples cover only {} s of the {} s of CPU time. They miss threads that live for a few milliseconds, and, "
        "with "
        "a bare preload, the time before a program loads its threading library.",
        seconds_text(sampled_s), seconds_text(cpu_s));
}

/// For a program that has its symbols, and so is likely the user's own build.
std::optional<std::string> missing_lines_note(const Report& report) {
    if (report.hot.spots.empty() || !report.hot.spots.front().lines.empty()) return std::nullopt;
    const Frame& top = report.samples->frames[report.hot.spots.front().function];
    const auto has_line_there = [&](const profile::Site& site) { return site.module == top.module && site.line > 0; };
    if (!has_symbol(top) || top.module != run_name(report) ||
        std::ranges::any_of(report.regions, has_line_there, &Region::site) ||
        std::ranges::any_of(report.samples->frames,
                            [&](const Frame& one) { return one.module == top.module && one.line > 0; }))
        return std::nullopt;
    return fmt::format("Hot spots in {} have no lines. For those, build it with -g.", top.module);
}

/// A note for where only a share of the waits, tasks or MPI calls was timed.
std::optional<std::string> thinning_note(const Report& report) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> names;
    for (const Region& region : report.regions) {
        if (region.times.untimed != 0) names.push_back(short_name(region.site));
    }
    if (report.job && std::ranges::any_of(report.job->calls, &profile::MpiCalls::estimated))
        names.insert(names.begin(), "MPI calls");
    if (names.empty()) return std::nullopt;
    return fmt::format(
        "Work and waits are estimates (~) for {}: all calls were counted, and a random share timed. "
        "LIKWID_AUTO_EXACT=1 times them all.",
        first_few(names, most_named));
}

std::optional<std::string> untimed_mpi_note(const Report& report) {
    const auto is_mpi = [](const std::string& module) {
        return module.starts_with("libmpi.") || module.starts_with("libmpich");
    };
    if (report.job || !report.samples || std::ranges::none_of(report.samples->frames, is_mpi, &Frame::module))
        return std::nullopt;
    return "MPI calls were not timed, so waiting for other ranks looks like work. Run it with likwid-auto --mpi, or "
           "add liblikwid_auto_mpi.so to LD_PRELOAD.";
}

}  // namespace

void NoteCollector::add_process(const profile::Profile& stored) {
    for (const std::string& note : stored.notes) add(note);
    std::map<std::string, std::vector<std::string>> events_by_reason;
    for (const auto& group : stored.groups) {
        for (const auto& event : group.events) {
            const bool is_missed = !event.optional || profile::uses_counter(group.metrics, event.counter);
            if (!event.unavailable.empty() && is_missed) events_by_reason[event.unavailable].push_back(event.name);
        }
    }
    for (const auto& [reason, events] : events_by_reason) {
        const auto gives_reason = [&why = reason](const std::string& note) {
            return note.find(why) != std::string::npos;
        };
        if (std::ranges::none_of(stored.notes, gives_reason)) add(fmt::format("{}: {}", first_few(events), reason));
    }
}

std::vector<std::string> NoteCollector::finish(const Report& report) {
    std::vector<std::string> notes;
    using enum profile::Liveness;
    for (const profile::Liveness liveness : {ended, gone, overdue, live}) {
        if (auto note = state_note(report, liveness)) notes.push_back(std::move(*note));
    }
    if (auto note = disturbance_note(report); note && !report.noisy) notes.push_back(std::move(*note));
    notes.insert(notes.end(), notes_.begin(), notes_.end());
    if (auto note = thinning_note(report)) notes.push_back(std::move(*note));
    if (auto note = untimed_mpi_note(report)) notes.push_back(std::move(*note));
    if (auto note = sampling_note(report)) notes.push_back(std::move(*note));
    if (auto note = missing_lines_note(report)) notes.push_back(std::move(*note));
    return notes;
}

void NoteCollector::add(std::string note) {
    if (seen_.insert(note).second) notes_.push_back(std::move(note));
}

}  // namespace likwid_auto::report
