#include "tools/report/analysis/notes.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/report/model/wording.h"

namespace likwid_auto::report {
namespace {

std::vector<std::string> state_notes(const Report& report) {
    std::vector<std::string> running;
    std::vector<std::string> ended;
    double checkpoint_at = 0;
    for (const Source& source : report.sources) {
        if (source.plain || source.process.complete) continue;
        auto& names = source.process.running ? running : ended;
        // A process writes one profile for each program that it execs, so list its name only once.
        if (names.empty() || names.back() != process_name(source)) names.push_back(process_name(source));
        if (source.process.running) checkpoint_at = std::max(checkpoint_at, source.process.written_at);
    }
    std::vector<std::string> notes;
    if (!ended.empty()) notes.push_back(fmt::format("Incomplete: {} ended without exit handlers.", first_few(ended)));
    if (!running.empty()) {
        // Give the checkpoint's time: a job that was killed together with its collector also looks as if it is running.
        constexpr double year_9999 = 2.5e11;
        const std::tm time = fmt::gmtime(static_cast<std::time_t>(std::min(checkpoint_at, year_9999)));
        notes.push_back(
            fmt::format("Still running at the last checkpoint, {:%F %T} UTC: {}.", time, first_few(running)));
    }
    return notes;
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

}  // namespace

void NoteCollector::add_process(const profile::Profile& stored) {
    for (const std::string& note : stored.notes) add(note);
    std::map<std::string, std::vector<std::string>> events_by_reason;
    for (const auto& group : stored.groups) {
        for (const auto& event : group.events) {
            if (!event.unavailable.empty()) events_by_reason[event.unavailable].push_back(event.name);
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
    std::vector<std::string> notes = state_notes(report);
    if (auto note = disturbance_note(report)) notes.push_back(std::move(*note));
    notes.insert(notes.end(), notes_.begin(), notes_.end());
    return notes;
}

void NoteCollector::add(std::string note) {
    if (seen_.insert(note).second) notes_.push_back(std::move(note));
}

}  // namespace likwid_auto::report
