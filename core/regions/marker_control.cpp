// All of core/regions/markers.h but Start and Stop.
#include <strings.h>

#include "core/record/event_value.h"
#include "core/record/output_name.h"
#include "core/regions/marker_tag.h"
#include "core/regions/pinning.h"
#include "core/session/lifecycle.h"

namespace likwid_auto::core {
namespace {

/// Matches the C name and the Fortran one.
bool names_function(std::string_view symbol, std::string_view function) noexcept {
    if (symbol.ends_with('_')) symbol.remove_suffix(1);
    return symbol.size() == function.size() && strncasecmp(symbol.data(), function.data(), symbol.size()) == 0;
}

}  // namespace

bool program_leaves_groups_to_us() noexcept {
    bool starts = false;
    const bool steers = any_loaded_image([&](const ElfImage& image) {
        return image.any_import([&](std::string_view symbol, const void*) {
            if (!symbol.starts_with("likwid_marker")) return false;
            starts = starts || names_function(symbol, "likwid_markerStartRegion");
            return names_function(symbol, "likwid_markerNextGroup") || names_function(symbol, "likwid_markerGetRegion");
        });
    });
    return starts && !steers;
}

void init_markers() noexcept {
    with_thread([](Thread& thread) {
        if (thread.origin == ThreadOrigin::main) pin_to_entry(*thread.process, 0);
    });
}

int register_marker(std::string_view tag) noexcept {
    int result = marker_error;
    with_thread([&](Thread& thread) { result = add_tag(thread, tag) == nullptr ? marker_error : 0; });
    return result;
}

int reset_marker(std::string_view text) noexcept {
    int result = marker_error;
    with_known_thread([&](Thread& thread) {
        const Tag* tag = find_tag(thread, text);
        if (tag == nullptr || tag->open != nullptr) return;
        for (const RowSlot* slot = tag->slots; slot != nullptr; slot = slot->next_of_tag) {
            if (slot->group != thread.process->marker_group && !thread.process->markers_rotate) continue;
            slot->row->clear(thread.instruments.counter_counts[slot->group]);
            if (SocketMeter* sockets = thread.ledger->socket_meters.find({word(slot->context), slot->group}))
                sockets->clear();
            result = 0;
        }
    });
    return result;
}

MarkerTotals read_marker(std::string_view text, std::span<double> events) noexcept {
    MarkerTotals result;
    with_known_thread([&](Thread& thread) {
        const Tag* tag = find_tag(thread, text);
        if (tag == nullptr) return;
        const Process& process = *thread.process;
        const std::uint8_t group = process.marker_group;
        ThreadTotals totals;
        std::array<CounterTotals, max_thread_counters> counters;
        for (const RowSlot* slot = tag->slots; slot != nullptr; slot = slot->next_of_tag) {
            if (slot->group != group) continue;
            totals.add(slot->row->totals());
            const auto more = slot->row->counters(thread.instruments.counter_counts[group]);
            for (std::size_t i = 0; i < more.size(); ++i) counters[i].add(more[i]);
        }
        std::array<EventValue, max_events> values;
        event_values(process.plan.groups[group], totals, counters, values);
        result = {std::min<std::size_t>(events.size(), process.plan.groups[group].event_count),
                  static_cast<double>(totals.work) * process.anchor.ns_per_tick() * 1e-9, totals.calls};
        for (std::size_t i = 0; i < result.event_count; ++i) events[i] = values[i].value;
    });
    return result;
}

void next_marker_group() noexcept {
    with_thread([](Thread& thread) {
        Process& process = *thread.process;
        process.marker_group = static_cast<std::uint8_t>((process.marker_group + 1U) % process.plan.group_count);
        process.groups_switched_by_hand = true;
    });
}

void close_markers() noexcept {
    bookkeep([] {
        if (Process* process = running_process()) write_results(*process);
    });
}

int write_snapshot(Process& process, std::string_view path, bool of_gpus) noexcept {
    if (path.empty()) return -ENOENT;
    Path directory{};
    PathBuffer absolute;
    if (!path.starts_with('/') && getcwd(directory.data(), directory.size()) != nullptr)
        absolute << directory.data() << '/';
    absolute << path;
    if (absolute.overflowed()) return -ENAMETOOLONG;
    if (!of_gpus || process.finished) return -write_results(process, absolute.view());
    return -process.collector.write_files(Stage::running, absolute.view(), true);
}

int write_marker_file(std::string_view path) noexcept {
    int result = marker_error;
    bookkeep([&] {
        Process* process = running_process();
        if (path.data() != nullptr && process != nullptr && process->has_regions)
            result = write_snapshot(*process, path, false);
    });
    return result;
}

}  // namespace likwid_auto::core
