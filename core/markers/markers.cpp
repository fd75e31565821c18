#include "core/markers/markers.h"

#include <strings.h>

#include "core/regions/pinning.h"
#include "core/regions/scopes.h"

namespace likwid_auto::core {
namespace {

/// Matches the C name and the Fortran one.
bool names_function(std::string_view symbol, std::string_view function) noexcept {
    if (symbol.ends_with('_')) symbol.remove_suffix(1);
    return symbol.size() == function.size() && strncasecmp(symbol.data(), function.data(), symbol.size()) == 0;
}

/// Whether the program is linked against the function that starts a marker, and against none for which `is_one` holds.
bool starts_markers_without(bool is_one(std::string_view symbol)) noexcept {
    bool starts = false;
    const bool has_one = any_loaded_image([&](const ElfImage& image) {
        return image.any_import([&](std::string_view symbol, const void*) {
            starts = starts || names_function(symbol, "likwid_markerStartRegion");
            return is_one(symbol);
        });
    });
    return starts && !has_one;
}

[[gnu::noinline]] void drop_running_call(Thread& thread, Tag& tag) noexcept {
    thread.process->warn(Warning::started_twice, {"marker '", tag.site->text,
                                                  "' was started again before it was stopped; "
                                                  "the call counts from the second Start"});
    if (tag.open->row != nullptr) tag.open->row->open.store(0, std::memory_order_relaxed);
    abandon_scope(thread, *tag.open);
}

[[gnu::noinline]] void refuse_stop(Process& process, std::string_view text) noexcept {
    // If we refused the Start, that has had its warning.
    if (text.size() > max_tag_bytes || process.has_warned(Warning::no_room)) return;
    process.warn(Warning::stopped_unstarted,
                 {"marker '", text, "' was stopped on a thread that had not started it; such a Stop is ignored"});
}

/// LIKWID's Stop names the tag, so the handle must be looked up. It is nearly always the latest one.
NamedScope* open_marker(Thread& thread, std::string_view text) noexcept {
    NamedScope* latest = thread.named_scopes;
    if (latest != nullptr && text.data() != nullptr && latest->tag->kind == RegionKind::marker && latest->tag->is(text))
        [[likely]]
        return latest;
    const Tag* tag = find_tag(thread, RegionKind::marker, text);
    return tag == nullptr ? nullptr : tag->open;
}

}  // namespace

int start_marker(std::string_view text) noexcept {
    int result = marker_error;
    with_thread([&](Thread& thread) {
        Tag* tag = find_tag(thread, RegionKind::marker, text);
        if (tag == nullptr && (tag = add_tag(thread, RegionKind::marker, text)) == nullptr) return;
        if (tag->open != nullptr) [[unlikely]]
            drop_running_call(thread, *tag);
        if (begin_scope(thread, *tag, thread.process->markers_may_be_skipped) != nullptr) result = 0;
    });
    if (result != 0 && in_profiler) [[unlikely]] {
        if (Process* process = running_process()) process->record.header().refused_markers = 1;
    }
    return result;
}

int stop_marker(std::string_view text) noexcept {
    int result = marker_error;
    EndedCall* ended = nullptr;
    with_thread([&](Thread& thread) {
        NamedScope* handle = open_marker(thread, text);
        if (handle == nullptr) return refuse_stop(*thread.process, text);
        if (handle->row != nullptr) thread.row_set->last_marker = handle->row;
        ended = end_scope(thread, *handle);
        result = 0;
    });
    if (ended != nullptr) deliver(*ended);
    return result;
}

bool program_leaves_groups_to_us() noexcept {
    return starts_markers_without([](std::string_view symbol) {
        return names_function(symbol, "likwid_markerNextGroup") || names_function(symbol, "likwid_markerGetRegion");
    });
}

bool program_leaves_results_to_us() noexcept {
    return starts_markers_without([](std::string_view symbol) {
        return names_function(symbol, "likwid_markerGetRegion") || names_function(symbol, "likwid_markerResetRegion") ||
               symbol.starts_with("perfmon_");
    });
}

void init_markers() noexcept {
    with_thread([](Thread& thread) {
        thread.process->markers_initialised = true;
        if (thread.origin == ThreadOrigin::main) pin_to_entry(*thread.process, 0);
    });
}

int register_marker(std::string_view tag) noexcept {
    int result = marker_error;
    with_thread(
        [&](Thread& thread) { result = add_tag(thread, RegionKind::marker, tag) == nullptr ? marker_error : 0; });
    return result;
}

int reset_marker(std::string_view text) noexcept {
    int result = marker_error;
    with_known_thread([&](Thread& thread) {
        const Tag* tag = find_tag(thread, RegionKind::marker, text);
        if (tag == nullptr || tag->open != nullptr) return;
        for (const RowSlot* slot = tag->slots; slot != nullptr; slot = slot->next_of_tag) {
            if (slot->group != thread.process->marker_group && !thread.process->markers_rotate) continue;
            slot->row->clear(thread.instruments.counter_counts[slot->group]);
            if (SocketMeter* sockets = thread.row_set->socket_meters.find({word(slot->context), slot->group}))
                sockets->clear();
            result = 0;
        }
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

}  // namespace likwid_auto::core
