// Start and Stop: the hot part of core/regions/markers.h.
#include "core/regions/marker_tag.h"
#include "core/regions/pause.h"
#include "core/regions/pinning.h"
#include "core/regions/teams.h"
#include "core/regions/thread_life.h"
#include "core/state/rotation.h"

namespace likwid_auto::core {
namespace {

std::uint8_t marker_group(const Thread& thread, Tag& tag) noexcept {
    const Process& process = *thread.process;
    if (process.markers_rotate && !process.groups_switched_by_hand) [[unlikely]] {
        return rotate_groups(thread, tag.calls++, tag.last_ticks);
    }
    return process.marker_group.load(std::memory_order_relaxed);
}

[[gnu::noinline]] bool find_row(Thread& thread, Tag& tag, std::uint8_t group) noexcept {
    const bool inside_team = in_team(thread);
    const Key key{word(&tag) | static_cast<std::uint64_t>(inside_team), word(thread.context())};
    const Context* context = thread.ledger->marker_contexts.find(key);
    if (context == nullptr) {
        context = thread.ledger->marker_contexts.insert(
            key, thread.process->context(tag.site, thread.context(), inside_team));
    }
    RowSlot* slot = context == nullptr ? nullptr : thread.row_slot(context, group, thread.ledger->number, 0);
    if (slot == nullptr) return false;
    if (!slot->listed_under_tag) {
        slot->listed_under_tag = true;
        slot->next_of_tag = tag.slots;
        tag.slots = slot;
    }
    tag.row = slot->row;
    tag.context = context;
    return true;
}

OpenMarker* take_spare_marker(Thread& thread) noexcept {
    OpenMarker* marker = thread.spare_markers;
    if (marker != nullptr) [[likely]] {
        thread.spare_markers = marker->next;
        return marker;
    }
    marker = create<OpenMarker>();
    if (marker == nullptr || !marker->meter.reserve(thread.instruments)) return nullptr;
    marker->scope.meter = &marker->meter;
    return marker;
}

void release_marker(Thread& thread, OpenMarker& marker) noexcept {
    if (marker.row != nullptr) thread.close_scope(marker.scope);
    (marker.later == nullptr ? thread.open_markers : marker.later->next) = marker.next;
    if (marker.next != nullptr) marker.next->later = marker.later;
    marker.tag->open = nullptr;
    marker.next = thread.spare_markers;
    thread.spare_markers = &marker;
}

/// Every thread of a team may start the same marker, and each would see the whole socket's events.
[[gnu::noinline]] void start_sockets(Thread& thread, OpenMarker& marker, std::uint8_t group) noexcept {
    const void* reader = nullptr;
    marker.tag->site->socket_reader.compare_exchange_strong(reader, thread.ledger);
    if (reader != nullptr && reader != thread.ledger) return;
    marker.sockets = thread.socket_meter(marker.scope.context, group);
    if (marker.sockets != nullptr) marker.sockets->start();
}

[[gnu::noinline]] void drop_running_call(Thread& thread, Tag& tag) noexcept {
    thread.process->warn(Warning::started_twice, {"marker '", tag.site->text,
                                                  "' was started again before it was stopped; "
                                                  "the call counts from the second Start"});
    if (tag.open->row != nullptr) tag.open->row->open.store(0, std::memory_order_relaxed);
    release_marker(thread, *tag.open);
}

int start(Thread& thread, std::string_view text) noexcept {
    Tag* tag = find_tag(thread, text);
    if (tag == nullptr && (tag = add_tag(thread, text)) == nullptr) return marker_error;
    if (tag->open != nullptr) [[unlikely]]
        drop_running_call(thread, *tag);

    const Process& process = *thread.process;
    const bool paused = process.pauses.load(std::memory_order_relaxed) != 0;
    const std::uint8_t group = marker_group(thread, *tag);
    // A context's address leaves its low six bits free.
    const std::uint64_t surroundings = word(thread.context()) | group;
    if (!paused && tag->surroundings != surroundings) [[unlikely]] {
        if (!find_row(thread, *tag, group)) return marker_error;
        tag->surroundings = surroundings;
    }
    OpenMarker* marker = take_spare_marker(thread);
    if (marker == nullptr) return marker_error;
    marker->tag = tag;
    marker->row = paused ? nullptr : tag->row;
    marker->sockets = nullptr;
    marker->later = nullptr;
    marker->next = thread.open_markers;
    if (marker->next != nullptr) marker->next->later = marker;
    tag->open = thread.open_markers = marker;
    if (paused) return 0;

    marker->scope.context = tag->context;
    thread.open_scope(marker->scope);
    marker->row->open.store(1, std::memory_order_relaxed);
    if (process.plan.socket_counter_count != 0) [[unlikely]]
        start_sockets(thread, *marker, group);
    marker->meter.start(thread.instruments, group);
    return 0;
}

void record_call(Thread& thread, OpenMarker& marker) noexcept {
    Meter& meter = marker.meter;
    if (thread.process->pauses.load(std::memory_order_relaxed) != 0) [[unlikely]]
        end_marker_in_pause(thread, marker);
    meter.lap(thread.instruments, Activity::work);
    ThreadTotals& totals = meter.totals();
    totals.extremes = {totals.work, totals.work};
    if (marker.sockets != nullptr) [[unlikely]]
        totals.overhead += marker.sockets->stop();
    meter.commit(*marker.row, 1);
    marker.row->open.store(0, std::memory_order_relaxed);

    Process& process = *thread.process;
    if (process.plan.group_count == 1) return;
    marker.tag->last_ticks = totals.work;
    if (process.groups_switched_by_hand && meter.group() != process.marker_group) {
        process.warn(Warning::switched_while_open,
                     {"the group was switched while marker '", marker.tag->site->text,
                      "' was open; such a call counts in the group that it started with"});
    }
}

int stop(Thread& thread, std::string_view text, Audience*& audience) noexcept {
    OpenMarker* marker = thread.open_markers;
    if (marker == nullptr || text.data() == nullptr || !marker->tag->is(text)) [[unlikely]] {
        const Tag* tag = find_tag(thread, text);
        marker = tag == nullptr ? nullptr : tag->open;
    }
    if (marker == nullptr) {
        // If we refused the Start, that has had its warning.
        if (text.size() > max_tag_bytes || thread.process->has_warned(Warning::no_room)) return marker_error;
        thread.process->warn(Warning::stopped_unstarted, {"marker '", text,
                                                          "' was stopped on a thread that had not "
                                                          "started it; such a Stop is ignored"});
        return marker_error;
    }
    if (marker->row != nullptr) {
        record_call(thread, *marker);
        if (thread.process->listened_to.load(std::memory_order_acquire)) [[unlikely]]
            audience = keep_marker(thread, *marker);
    }
    release_marker(thread, *marker);
    return 0;
}

}  // namespace

bool is_usable_tag(Process& process, std::string_view tag) noexcept {
    if (tag.data() != nullptr && tag.size() <= max_tag_bytes) return true;
    process.warn(Warning::bad_tag,
                 {"a marker's tag is null or longer than the limit of 65,536 bytes; it is not measured"});
    return false;
}

Tag* add_tag(Thread& thread, std::string_view text) noexcept {
    Process& process = *thread.process;
    if (!is_usable_tag(process, text)) return nullptr;
    if (thread.ledger == nullptr && !choose_ledger(thread, 0)) return nullptr;
    if (Tag* known = find_tag(thread, text)) return known;
    if (thread.origin == ThreadOrigin::main) pin_to_entry(process, 0);

    Site* site = process.registry.marker_site(text);
    Tag* tag = site == nullptr ? nullptr : create<Tag>();
    if (tag != nullptr) {
        text.copy(tag->first_bytes.data(), tag->first_bytes.size());
        tag->size = text.size();
        tag->site = site;
    }
    if (thread.ledger->tags.insert({hash_text(text)}, tag) != nullptr) return tag;
    process.report_no_room();
    return nullptr;
}

int start_marker(std::string_view tag) noexcept {
    int result = marker_error;
    with_thread([&](Thread& thread) { result = start(thread, tag); });
    return result;
}

int stop_marker(std::string_view tag) noexcept {
    int result = marker_error;
    Audience* audience = nullptr;
    with_thread([&](Thread& thread) { result = stop(thread, tag, audience); });
    if (audience != nullptr) [[unlikely]]
        tell_listeners(*audience);
    return result;
}

void abandon_markers(Thread& thread) noexcept {
    while (thread.open_markers != nullptr) release_marker(thread, *thread.open_markers);
}

}  // namespace likwid_auto::core
