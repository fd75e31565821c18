#include "core/regions/scopes.h"

#include "core/regions/pause.h"
#include "core/regions/pinning.h"
#include "core/regions/thinning.h"
#include "core/regions/thread_life.h"
#include "core/state/rotation.h"

namespace likwid_auto::core {
namespace {

std::uint8_t choose_group(const Thread& thread, Tag& tag) noexcept {
    const Process& process = *thread.process;
    if (process.markers_rotate && !process.groups_switched_by_hand) [[unlikely]] {
        return rotate_groups(thread, tag.calls++, tag.last_ticks);
    }
    return process.marker_group.load(std::memory_order_relaxed);
}

RowSlot* slot_under(Thread& thread, Tag& tag, const Context* parent, bool inside_team, std::uint8_t group) noexcept {
    const Key key{word(&tag) | static_cast<std::uint64_t>(inside_team), word(parent)};
    const Context* context = thread.row_set->tag_contexts.find(key);
    if (context == nullptr)
        context = thread.row_set->tag_contexts.insert(key, thread.process->context(tag.site, parent, inside_team));
    RowSlot* slot = context == nullptr ? nullptr : thread.row_slot(context, group, thread.row_set->number, 0);
    if (slot != nullptr && !slot->listed_under_tag) {
        const SignalsBlocked blocked;
        slot->listed_under_tag = true;
        slot->next_of_tag = tag.slots;
        tag.slots = slot;
    }
    return slot;
}

[[gnu::noinline]] bool find_row(Thread& thread, Tag& tag, std::uint8_t group) noexcept {
    const RowSlot* slot = slot_under(thread, tag, thread.context(), in_team(thread), group);
    if (slot == nullptr) return false;
    tag.parent_and_group = UINT64_MAX;
    keep_order();
    tag.row = slot->row;
    tag.context = slot->context;
    keep_order();
    return true;
}

NamedScope* take_spare_scope(Thread& thread) noexcept {
    if (thread.spare_scopes != nullptr) [[likely]]
        return std::exchange(thread.spare_scopes, thread.spare_scopes->earlier);
    auto* made = create<NamedScope>();
    if (made == nullptr || !made->meter.reserve(thread.instruments)) return nullptr;
    made->scope.meter = &made->meter;
    return made;
}

NamedScope* settle(NamedScope& handle) noexcept {
    keep_order();
    handle.settled = true;
    return &handle;
}

void unsettle(NamedScope& handle) noexcept {
    handle.settled = false;
    keep_order();
}

/// Every thread of a team may open the same tag, and each would see the whole socket's events. So only one reads them.
[[gnu::noinline]] void start_sockets(Thread& thread, NamedScope& handle, std::uint8_t group) noexcept {
    const void* reader = nullptr;
    handle.tag->site->socket_reader.compare_exchange_strong(reader, thread.row_set);
    if (reader != nullptr && reader != thread.row_set) return;
    handle.sockets = thread.socket_meter(handle.scope.context, group);
    if (handle.sockets != nullptr) handle.sockets->start();
}

/// Returns the call's length.
std::uint64_t record_call(Thread& thread, NamedScope& handle) noexcept {
    Process& process = *thread.process;
    Meter& meter = handle.meter;
    if (process.pauses.load(std::memory_order_relaxed) != 0) [[unlikely]]
        end_scope_in_pause(thread, handle);
    meter.lap(thread.instruments, handle.tag->splits_waits ? thread.activity : Activity::work);
    ThreadTotals& totals = meter.totals();
    const std::uint64_t duration = totals.ticks.sum();
    totals.extremes = {duration, duration};
    if (handle.sockets != nullptr) [[unlikely]]
        totals.overhead += handle.sockets->stop();
    meter.commit(*handle.row, 1);
    handle.row->open.store(0, std::memory_order_relaxed);

    if (process.plan.group_count == 1) return duration;
    handle.tag->last_ticks = duration;
    if (process.groups_switched_by_hand && meter.group() != process.marker_group) {
        process.warn(Warning::switched_while_open,
                     {"the group was switched while marker '", handle.tag->site->text,
                      "' was open; such a call counts in the group that it started with"});
    }
    return duration;
}

}  // namespace

bool is_usable_tag(Process& process, std::string_view text) noexcept {
    if (text.data() != nullptr && text.size() <= max_tag_bytes) return true;
    process.warn(Warning::bad_tag,
                 {"a marker's tag is null or longer than the limit of 65,536 bytes; it is not measured"});
    return false;
}

Tag* add_tag(Thread& thread, RegionKind kind, std::string_view text) noexcept {
    Process& process = *thread.process;
    if (!is_usable_tag(process, text)) return nullptr;
    if (thread.row_set == nullptr && !choose_row_set(thread, 0)) return nullptr;
    if (Tag* known = find_tag(thread, kind, text)) return known;
    const SignalsBlocked blocked;
    if (thread.origin == ThreadOrigin::main) pin_to_entry(process, 0);

    Site* site = process.registry.tagged_site(kind, text);
    Tag* tag = site == nullptr ? nullptr : create<Tag>();
    if (tag != nullptr) {
        *tag = {.site = site,
                .size = static_cast<std::uint32_t>(text.size()),
                .kind = kind,
                .splits_waits = site->traits().splits_waits,
                .added_before = thread.row_set->latest_tag};
        text.copy(tag->first_bytes.data(), tag->first_bytes.size());
    }
    if (thread.row_set->tags.insert({hash_text(text), static_cast<std::uint64_t>(kind)}, tag) == nullptr) {
        process.report_no_room();
        return nullptr;
    }
    thread.row_set->latest_tag = tag;
    return tag;
}

NamedScope* begin_scope(Thread& thread, Tag& tag, bool may_be_skipped) noexcept {
    const Process& process = *thread.process;
    const bool is_skipped =
        process.pauses.load(std::memory_order_relaxed) != 0 ||
        (may_be_skipped && tag.site->is_excluded() && !process.calls_wanted.load(std::memory_order_relaxed));
    const std::uint8_t group = choose_group(thread, tag);
    // A context is aligned to 64 bytes, so the group fits the low bits of its address.
    const std::uint64_t parent_and_group = word(thread.context()) | group;
    if (!is_skipped && tag.parent_and_group != parent_and_group) [[unlikely]] {
        if (!find_row(thread, tag, group)) return nullptr;
        tag.parent_and_group = parent_and_group;
    }
    NamedScope* handle = take_spare_scope(thread);
    if (handle == nullptr) return nullptr;
    keep_order();
    handle->tag = &tag;
    handle->row = is_skipped ? nullptr : tag.row;
    handle->sockets = nullptr;
    handle->later = nullptr;
    handle->earlier = thread.named_scopes;
    if (handle->earlier != nullptr) handle->earlier->later = handle;
    keep_order();
    thread.named_scopes = handle;
    keep_order();
    tag.open = handle;
    if (is_skipped) return settle(*handle);

    end_thinned_lap(thread);
    handle->scope.context = tag.context;
    thread.open_scope(handle->scope);
    if (tag.splits_waits) thread.start_splitting(handle->scope);
    if (process.plan.socket_counter_count != 0) [[unlikely]]
        start_sockets(thread, *handle, group);
    handle->meter.start(thread.instruments, group);
    handle->row->open.store(handle->meter.mark(), std::memory_order_relaxed);
    if (thread.member == nullptr) thread.team_state = 0;  // Another thread may have ended a pause.
    thread.log_state(handle->meter.mark(), TraceKind::opened);
    return settle(*handle);
}

[[gnu::flatten]] EndedCall* end_scope(Thread& thread, NamedScope& handle) noexcept {
    EndedCall* ended = nullptr;
    unsettle(handle);
    if (handle.row != nullptr) {
        end_thinned_lap(thread);
        const std::uint64_t duration = record_call(thread, handle);
        if (handle.scope.inner != nullptr) [[unlikely]]
            move_out_of(thread, handle.scope, handle.scope.context->parent);
        if (const Subscription wanted = subscribe(thread, *handle.tag->site); wanted.detail != Detail::none)
            [[unlikely]] {
            const Meter& meter = handle.meter;
            ended = &describe_call(thread, wanted, *handle.scope.context, meter.group(), meter.mark() - duration,
                                   duration, handle.sockets);
            if (wanted.detail == Detail::events)
                ended->own_part.keep(ended->start, meter.totals(), meter.counts(), *handle.row);
        }
    }
    abandon_scope(thread, handle);
    if (handle.row != nullptr) thread.log_state(handle.meter.mark(), TraceKind::closed);
    return ended;
}

void abandon_scope(Thread& thread, NamedScope& handle) noexcept {
    unsettle(handle);
    if (handle.row != nullptr) thread.close_scope(handle.scope);
    if (handle.tag->splits_waits) thread.stop_splitting(handle.scope);
    handle.tag->open = nullptr;
    keep_order();
    (handle.later == nullptr ? thread.named_scopes : handle.later->earlier) = handle.earlier;
    if (handle.earlier != nullptr) handle.earlier->later = handle.later;
    keep_order();
    handle.earlier = thread.spare_scopes;
    keep_order();
    thread.spare_scopes = &handle;
}

[[gnu::noinline]] void move_out_of(Thread& thread, const Scope& parent, const Context* new_parent) noexcept {
    for (const Scope* scope = parent.inner; scope != nullptr; scope = scope->inner) {
        NamedScope* handle = thread.named_scopes;
        while (handle != nullptr && &handle->scope != scope) handle = handle->earlier;
        if (handle == nullptr) return;  // It is a team's, whose call cannot move.
        const RowSlot* slot =
            slot_under(thread, *handle->tag, new_parent, scope->context->in_team, handle->meter.group());
        if (slot == nullptr) return;
        const std::uint64_t began = handle->row->open.load(std::memory_order_relaxed);
        handle->row->open.store(0, std::memory_order_relaxed);
        slot->row->open.store(began, std::memory_order_relaxed);
        handle->row = slot->row;
        new_parent = handle->scope.context = slot->context;
    }
}

void repair_scopes(Thread& thread) noexcept {
    // The links that lead outwards and to earlier scopes are right at every instruction, so they give the others.
    NamedScope* unsettled = nullptr;
    for (NamedScope *handle = thread.named_scopes, *later = nullptr; handle != nullptr; handle = handle->earlier) {
        handle->later = std::exchange(later, handle);
        if (!handle->settled) unsettled = handle;
    }
    bool is_open = false;
    for (Scope *scope = thread.innermost, *inner = nullptr; scope != nullptr; scope = scope->outer) {
        scope->inner = std::exchange(inner, scope);
        is_open = is_open || (unsettled != nullptr && scope == &unsettled->scope);
    }
    if (unsettled == nullptr) return;
    if (!is_open) unsettled->row = nullptr;
    abandon_scope(thread, *unsettled);
}

}  // namespace likwid_auto::core
