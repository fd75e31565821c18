#include "config/plan/batches.h"

#include <algorithm>
#include <map>

#include "config/events/remedies.h"
#include "config/machine/machine.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

/// The names of the event's PMUs, as a key: only events on the same PMUs can share a kernel group.
std::string pmus_of(const ResolvedEvent& event) {
    std::string names;
    for (const PmuEvent& part : event.parts) names += part.pmu.name + " ";
    return names;
}

/// Intel's code for its fixed counter of pipeline slots.
bool is_slots(const ResolvedEvent& event) {
    return event.parts.size() == 1 && event.parts[0].pmu.core && event.parts[0].encoding.config == 0x400;
}

void store_counter(core::PlannedGroup& planned, const ResolvedEvent& event, std::size_t column, std::uint8_t batch) {
    core::ThreadCounter& counter = planned.thread_counters.at(planned.thread_counter_count++);
    counter = {
        .event = static_cast<std::uint16_t>(column), .batch = batch, .scale = static_cast<float>(event.parts[0].scale)};
    for (const PmuEvent& part : event.parts) counter.encodings.at(counter.encoding_count++) = part.encoding;
}

/// The kernel lets each user lock a little memory for each CPU, and charges the rest to the program's `ulimit -l`.
/// This is what is left of that allowance beside a thread's tripwire and its ring of samples.
std::size_t spare_pages(const Host& host, bool samples) {
    if (host.locks_without_limit) return SIZE_MAX;
    const std::size_t allowed_kb =
        parse_number<std::size_t>(first_line(host.root / "proc/sys/kernel/perf_event_mlock_kb")).value_or(516);
    const std::size_t allowed = (allowed_kb << 10) / host.page_bytes;
    const std::size_t taken = 2 + (samples ? 1 + core::usual_ring_bytes / host.page_bytes : 0);
    return allowed - std::min(allowed, taken);
}

}  // namespace

Batches::Batches(Host host, const Settings& settings)
    : host_(std::move(host)),
      keeps_optional_events_(settings.columns == Columns::likwid),
      samples_(settings.sampling_hz != 0U) {}

/// One of the shares of the slots that Intel's cores keep in a register of their own, such as topdown-retiring.
bool Batches::is_top_down_metric(const ResolvedEvent& event) const {
    return std::ranges::any_of(event.parts, [this](const PmuEvent& part) {
        return part.pmu.core && (part.encoding.config & ~std::uint64_t{0x700}) == 0x8000 &&
               (host_.architecture.in_family("intel") || has_event(part.pmu.directory, "slots"));
    });
}

std::string Batches::try_alone(ResolvedEvent& event) const {
    if (event.parts.size() > core::max_core_kinds)
        return fmt::format("it is on over {} PMUs; name one of them", core::max_core_kinds);
    for (PmuEvent& part : event.parts) {
        if (part.scale != event.parts[0].scale) return "its PMUs give it different scales; name one of them";
        int error = host_.try_open({&part.encoding, 1}, {});
        // Some arm64 kernels refuse an event only because it asks to be read from user space.
        if (error != 0 && part.encoding.user_read && host_.architecture.in_family("arm")) {
            part.encoding.user_read = false;
            error = host_.try_open({&part.encoding, 1}, {});
        }
        if (error != 0) return why_not_opened(host_, part, error);
    }
    return "";
}

std::string Batches::try_top_down_metric(const ResolvedEvent& event, const ResolvedEvent* slots) const {
    if (event.parts.size() > 1)
        return "the kinds of core count it differently; name one, as in cpu_core/slots/,cpu_core/topdown-retiring/";
    if (slots == nullptr)
        return "the kernel counts it only beside the slots; name that event first, as in slots,topdown-retiring";
    if (!slots->unavailable.empty()) return slots->unavailable;
    const std::array pair{slots->parts[0].encoding, event.parts[0].encoding};
    const int error = host_.try_open(pair, {});
    return error == 0 ? "" : why_not_opened(host_, event.parts[0], error);
}

std::vector<Batches::Members> Batches::sort_by_pmus(const profile::Group& group,
                                                    std::vector<ResolvedEvent>& events) const {
    const bool has_top_down =
        std::ranges::any_of(events, [this](const auto& event) { return is_top_down_metric(event); });
    const ResolvedEvent* slots = nullptr;
    std::map<std::string, Members> by_pmus;
    std::size_t counters = 0;
    for (std::size_t column = 0; column < events.size(); ++column) {
        ResolvedEvent& event = events[column];
        if (event.source != core::Source::thread_counter || !event.unavailable.empty()) continue;
        const bool leads_top_down = has_top_down && slots == nullptr && is_slots(event);
        const bool is_metric = is_top_down_metric(event);
        if (leads_top_down) slots = &event;
        // In such a batch the registers hold shares, which only the kernel turns into counts.
        if (leads_top_down || is_metric) event.parts[0].encoding.user_read = false;
        if (counters == core::max_thread_counters) {
            event.unavailable =
                fmt::format("a group has at most {} counters for each thread; split it with '|'", counters);
        } else {
            event.unavailable = is_metric ? try_top_down_metric(event, slots) : try_alone(event);
        }
        if (!event.unavailable.empty()) continue;
        by_pmus[pmus_of(event) + (leads_top_down || is_metric ? "slots" : "")].push_back(
            {&event, column, group.events[column].optional});
        ++counters;
    }
    std::vector<Members> lists;
    lists.reserve(by_pmus.size());
    for (auto& [pmus, members] : by_pmus) lists.push_back(std::move(members));
    return lists;
}

bool Batches::fit_together(const Members& batch) const {
    if (batch.size() <= 1) return true;
    for (std::size_t kind = 0; kind < batch.front().event->parts.size(); ++kind) {
        std::vector<core::Encoding> encodings;
        encodings.reserve(batch.size());
        for (const Member& member : batch) encodings.push_back(member.event->parts[kind].encoding);
        if (host_.try_open(encodings, {}) != 0) return false;
    }
    return true;
}

/// Leaves out the optional events that would turn the others' exact counts into estimates.
void Batches::drop_optional_events(Members& members) const {
    Members kept = members;
    std::erase_if(kept, [](const Member& member) { return member.optional; });
    if (kept.size() == members.size() || !fit_together(kept)) return;
    for (const Member& member : members) {
        if (!member.optional) continue;
        kept.push_back(member);
        if (fit_together(kept)) continue;
        kept.pop_back();
        member.event->unavailable = "the PMU has no register left for it; name it in an event string";
    }
    std::erase_if(members, [](const Member& member) { return !member.event->unavailable.empty(); });
}

/// Reading a counter without a system call needs a page of locked memory in each thread.
void Batches::limit_user_reads(const profile::Group& group, core::PlannedGroup& planned) {
    const std::span counters(planned.thread_counters.data(), planned.thread_counter_count);
    const auto pages = static_cast<std::size_t>(std::ranges::count_if(
        counters, [](const auto& counter) { return counter.encoding_count == 1 && counter.encodings[0].user_read; }));
    if (pages == 0) return;
    if (why_no_user_reads(host_).empty()) {
        const std::size_t spare = spare_pages_ ? *spare_pages_ : spare_pages(host_, samples_);
        spare_pages_ = pages <= spare ? spare - pages : spare;
        if (pages <= spare) return;
        notes.push_back(
            fmt::format("The counters of {} were read with system calls, to spare the program's locked memory; "
                        "raise the sysctl kernel.perf_event_mlock_kb, or run 'ulimit -l unlimited'.",
                        group.name));
    }
    for (core::ThreadCounter& counter : counters) counter.encodings[0].user_read = false;
}

void Batches::plan(const profile::Group& group, std::vector<ResolvedEvent>& events, std::size_t kinds_of_core,
                   core::PlannedGroup& planned) {
    std::uint8_t batch_number = 0;
    for (Members& members : sort_by_pmus(group, events)) {
        const ResolvedEvent& first = *members.front().event;
        const bool on_core = first.parts.front().pmu.core;
        if (!keeps_optional_events_ && !fit_together(members)) drop_optional_events(members);
        const bool all_fit = fit_together(members);
        Members batch;
        for (const Member& member : members) {
            batch.push_back(member);
            if (!all_fit && !fit_together(batch)) {
                batch = {member};
                ++batch_number;
            }
            store_counter(planned, *member.event, member.column, batch_number);
        }
        ++batch_number;
        planned.uses_pmu = planned.uses_pmu || on_core;
        if (!all_fit && on_core) {
            multiplexes = true;
            notes.push_back(
                fmt::format("The events of {} do not fit the PMU together, so the kernel takes turns "
                            "with them and their counts are estimates.",
                            group.name));
        }
        if (on_core && first.parts.size() < kinds_of_core) {
            notes.push_back(
                fmt::format("Some events of {} count only on {}cores; for time on other cores they are "
                            "estimates.",
                            group.name, pmus_of(first)));
        }
    }
    std::ranges::sort(std::span(planned.thread_counters.data(), planned.thread_counter_count), {},
                      &core::ThreadCounter::event);
    limit_user_reads(group, planned);
}

}  // namespace likwid_auto::config
