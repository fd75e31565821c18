#include "core/regions/mpi_calls.h"

#include <mutex>

#include "core/regions/activity.h"
#include "core/regions/pinning.h"

namespace likwid_auto::core {
namespace {

constexpr std::uint32_t most_mpi_slots = 100'000;

// No network is taken to be slower than this, which is about Gigabit Ethernet.
constexpr std::uint64_t longest_latency_us = 50;
constexpr std::uint64_t least_bytes_per_us = 100;

/// Returns the time of the change.
[[gnu::always_inline]] inline std::uint64_t switch_to(Thread& thread, Activity next) noexcept {
    if (thread.member != nullptr) [[unlikely]] {
        switch_activity(thread, next);
        return thread.time_of_lap();
    }
    const std::uint64_t now = ticks();
    thread.activity = next;
    thread.log_state(now);
    return now;
}

bool has_room_for_slot(Process& process) noexcept {
    if (process.mpi.slot_count.load(std::memory_order_relaxed) < most_mpi_slots) return true;
    process.note(Warning::no_room_for_mpi,
                 "the limit of 100,000 rows of MPI calls is reached, so calls from new places have no line or region");
    return false;
}

MpiSlot* add_slot(Thread& thread, Key key, const MpiRowKey* row, MpiChannel* channel) noexcept {
    Process& process = *thread.process;
    auto* slot = create<MpiSlot>();
    if (slot == nullptr) return nullptr;
    ++process.mpi.slot_count;
    slot->channel = channel;
    if (row != nullptr) {
        const auto placed = process.record.place(EntryType::mpi_row, MpiRow{.key = *row});
        slot->row = placed.entry;
        slot->row_number = placed.number;
        if (slot->row == nullptr) process.report_no_room();
    }
    if (!process.has_regions.exchange(true)) process.collector.wake();
    return thread.row_set->mpi_slots.insert(key, slot);
}

/// A line in a context. Contexts are aligned to 64 bytes, and addresses leave the top byte free.
struct MpiPlace {
    const void* caller;
    const Context* context;  // Null while collection is stopped.
    std::uint16_t function;
    bool in_team;

    [[nodiscard]] Key key() const noexcept {
        static_assert(mpi_functions.size() <= 256);
        return {word(caller) ^ std::uint64_t{function} << 56, word(context) | static_cast<std::uint64_t>(in_team)};
    }
};

[[gnu::noinline]] MpiSlot* add_place_slot(Thread& thread, MpiPlace place) noexcept {
    Process& process = *thread.process;
    if (!has_room_for_slot(process)) {
        place.caller = nullptr;
        if (place.context != nullptr) place.context = process.program;
        if (MpiSlot* known = thread.row_set->mpi_slots.find(place.key())) return known;
    }
    const SignalsBlocked blocked;
    const ConstructPlace line{.address = place.caller, .kind = ConstructKind::mpi};
    const Construct* construct = place.context == nullptr
                                     ? nullptr
                                     : process.registry.construct(line.key(place.context), line, *place.context, {});
    if (construct == nullptr) return add_slot(thread, place.key(), nullptr, nullptr);
    const MpiRowKey row{.construct = construct->number,
                        .thread = 2 * thread.row_set->number + (thread.row_set->by_creation ? 1 : 0),
                        .function = place.function,
                        .caller = place.in_team                         ? MpiCaller::team_member
                                  : thread.origin == ThreadOrigin::main ? MpiCaller::main_thread
                                                                        : MpiCaller::other_thread};
    return add_slot(thread, place.key(), &row, nullptr);
}

MpiSlot* place_slot(Thread& thread, const MpiPlace& place) noexcept {
    MpiSlot* slot = thread.row_set->mpi_slots.find(place.key());
    return slot != nullptr ? slot : add_place_slot(thread, place);
}

[[gnu::noinline]] const MpiSlot* add_channel_slot(Thread& thread, Key key, std::uint32_t members) noexcept {
    Process& process = *thread.process;
    if (!has_room_for_slot(process)) return nullptr;
    const std::lock_guard lock(process.control_mutex);
    auto* placed = process.mpi.channels.find({key.second});
    if (placed == nullptr && process.mpi.channel_count < MpiChannel::most_channels) {
        ++process.mpi.channel_count;
        placed = process.mpi.channels.insert({key.second}, create<RecordWriter::Placed<MpiChannel>>());
        if (placed != nullptr)
            *placed = process.record.place(EntryType::mpi_channel, MpiChannel{.id = key.second, .members = members});
    }
    MpiRow* const place_row = thread.mpi.slot->row;
    if (placed == nullptr || place_row == nullptr)
        return add_slot(thread, key, nullptr, placed == nullptr ? nullptr : placed->entry);
    MpiRowKey row = place_row->key;
    row.channel = static_cast<std::uint16_t>(placed->number);
    row.known = Bytes::exact;
    return add_slot(thread, key, &row, placed->entry);
}

/// Sizes that agree in their first three bits take about equally long.
std::uint64_t size_class(std::uint64_t bytes) noexcept {
    const auto dropped = std::max<std::uint64_t>(std::bit_width(bytes), 3) - 3;
    return bytes >> dropped << dropped;
}

/// Keeps an even sample of all calls so far. The choice depends only on the call's number.
void keep_duration(MpiChannel& channel, std::uint64_t start, std::uint64_t now) noexcept {
    constexpr std::uint64_t odd_number = 0xBF58'476D'1CE4'E5B9;
    if (start < channel.last_end.get()) channel.overlapped.store(1, std::memory_order_relaxed);
    channel.last_end.set(now);
    const std::uint64_t number = channel.calls.get() + 1;
    channel.calls.set(number);
    const auto drawn =
        static_cast<std::uint64_t>(static_cast<__uint128_t>(mix(number * odd_number, channel.id)) * number >> 64);
    const std::uint64_t place = number <= MpiChannel::most_kept ? number - 1 : drawn;
    if (place >= MpiChannel::most_kept) return;
    MpiChannel::Kept& kept = channel.kept[place];
    kept.number.set(0);
    keep_order();
    kept.duration.set(elapsed(start, now));
    kept.end.set(now);
    keep_order();
    kept.number.set(number);
}

[[gnu::noinline]] const MpiSlot* channel_slot(Thread& thread, const MpiTraffic& traffic) noexcept {
    const MpiThreadState& call = thread.mpi;
    // Ranks need not agree on which of MPI_Init and MPI_Init_thread they call.
    const std::uint64_t function = call.role == MpiRole::init ? 0 : call.function;
    const Key key{word(call.slot), mix(mix(traffic.group, function), size_class(traffic.most_bytes))};
    const MpiSlot* slot = thread.row_set->mpi_slots.find(key);
    return slot != nullptr ? slot : add_channel_slot(thread, key, traffic.members);
}

/// Returns the row for the call's channel, or null if it has none.
MpiRow* book_on_channel(Thread& thread, const MpiTraffic& traffic, std::uint64_t start, std::uint64_t now) noexcept {
    MpiSlot& place = *thread.mpi.slot;
    if (place.last_group != traffic.group || place.last_bytes != traffic.most_bytes) [[unlikely]] {
        place.last_group = 0;
        keep_order();
        place.last_channel = channel_slot(thread, traffic);
        place.last_bytes = traffic.most_bytes;
        keep_order();
        place.last_group = traffic.group;
    }
    const MpiSlot* slot = place.last_channel;
    if (slot == nullptr || slot->channel == nullptr) return nullptr;
    keep_duration(*slot->channel, start, now);
    return slot->row;
}

/// A collective passes its data on in up to log2(members) steps.
std::uint64_t longest_transfer(const Process& process, const MpiTraffic& traffic) noexcept {
    if (traffic.most_bytes == MpiTraffic::unbounded) return UINT64_MAX;
    return (longest_latency_us * std::bit_width(traffic.members) + traffic.most_bytes / least_bytes_per_us) *
           process.ticks_per_microsecond;
}

/// Returns when the call ended. `returned` is false if it was left at some earlier time, as by an exception.
[[gnu::always_inline]] inline std::uint64_t leave_call(Thread& thread, bool returned) noexcept {
    MpiThreadState& call = thread.mpi;
    const std::uint64_t start = call.since.get();
    thread.wait_site = 0;
    const std::uint64_t changed = switch_to(thread, call.activity_before);
    const std::uint64_t end = call.last_end = returned ? changed : start;
    call.since.set(0);
    thread.life.waits[Activity::mpi].add(elapsed(start, end));
    if (call.in_team) [[unlikely]] {
        Process& process = *thread.process;
        process.record.header().mpi.team_ticks.fetch_add(process.mpi.team_calls.call_ended(end),
                                                         std::memory_order_relaxed);
    } else {
        call.in_gap += elapsed(start, end);
    }
    if (call.slot->row != nullptr) call.slot->row->open_since.set(0);
    return end;
}

[[gnu::always_inline]] inline void finish_call(Thread& thread, const MpiTraffic& traffic, bool returned) noexcept {
    const MpiThreadState& call = thread.mpi;
    const std::uint64_t start = call.since.get();
    const std::uint64_t end = leave_call(thread, returned);
    MpiRow* row = traffic.group != 0 ? book_on_channel(thread, traffic, start, end) : nullptr;
    if (row == nullptr && (row = call.slot->row) == nullptr) return;
    const std::uint64_t duration = elapsed(start, end);
    row->calls.add(1);
    row->time.add(duration);
    row->bytes.add(traffic.bytes);
    if (traffic.known > row->key.known) row->key.known = traffic.known;
    if (call.role == MpiRole::some_wait || call.role == MpiRole::all_wait)
        row->sure_wait.add(elapsed(longest_transfer(*thread.process, traffic), duration));
}

[[gnu::noinline]] void finish_without_return(Thread& thread, bool until_now) noexcept {
    finish_call(thread, {}, until_now);
}

/// A loop that only polls is waiting, also while it is in our hook. What a gap has beyond that is the program's work.
std::uint64_t start_of_repeated_poll(const Thread& thread, std::uint64_t now) noexcept {
    constexpr std::uint64_t hook_ns = 50;
    return now - std::min(elapsed(thread.mpi.last_end, now), hook_ns * thread.process->ticks_per_microsecond / 1000);
}

}  // namespace

bool begin_mpi_call(std::uint16_t function, const void* caller, const void* frame) noexcept {
    bool measured = false;
    if (is_mpi_helper) return false;
    with_thread([&](Thread& thread) {
        MpiThreadState& call = thread.mpi;
        if (is_in_mpi_call(thread)) {
            if (word(frame) < word(call.frame)) return;
            finish_without_return(thread, false);  // Its frame is gone, so an error handler has thrown or jumped.
        }
        const Process& process = *thread.process;
        const bool is_paused = process.pauses.load(std::memory_order_relaxed) != 0;
        const Context* context = thread.innermost != nullptr ? thread.innermost->context : process.program;
        call.in_team = (thread.team_state & LoggedState::in_team) != 0;
        call.slot = thread.row_set == nullptr
                        ? nullptr
                        : place_slot(thread, {caller, is_paused ? nullptr : context, function, call.in_team});
        if (call.slot == nullptr) return;
        call.frame = frame;
        call.activity_before = thread.activity;
        const MpiRole role = mpi_functions[function].role;
        thread.wait_site = call.slot->row_number;
        std::uint64_t start = switch_to(thread, Activity::mpi);
        if (role == MpiRole::polls && call.role == MpiRole::polls) start = start_of_repeated_poll(thread, start);
        call.role = role;
        call.function = function;
        if (call.in_team) [[unlikely]]
            thread.process->mpi.team_calls.call_began(start);
        call.since.set(start);
        if (call.slot->row != nullptr) call.slot->row->open_since.set(start);
        measured = true;
    });
    return measured;
}

[[gnu::flatten]] void end_mpi_call(const void* frame, const MpiTraffic& traffic) noexcept {
    with_known_thread([&](Thread& thread) {
        if (is_in_mpi_call(thread) && thread.mpi.frame == frame) finish_call(thread, traffic, true);
    });
}

void end_open_mpi_call(Thread& thread) noexcept {
    if (is_in_mpi_call(thread)) finish_without_return(thread, true);
}

void mpi_initialised(std::uint32_t rank, std::uint32_t size) noexcept {
    with_known_thread([&](Thread& thread) {
        MpiProcess& recorded = thread.process->record.header().mpi;
        recorded.rank.set(rank);
        recorded.size.set(size);
        // Not earlier, since the library chooses its devices by the mask, and some libraries set it.
        if (thread.origin == ThreadOrigin::main) pin_to_entry(*thread.process, 0);
    });
}

}  // namespace likwid_auto::core
