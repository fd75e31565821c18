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
    const auto dropped = std::bit_width(bytes >> 3);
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
    const auto steps = static_cast<std::uint64_t>(std::bit_width(traffic.members));
    return (longest_latency_us * steps + traffic.most_bytes / least_bytes_per_us) * process.ticks_per_microsecond;
}

/// Books the time of a call outside teams to all but its row.
void book_outside_teams(Thread& thread, std::uint64_t length) noexcept {
    thread.life.waits[Activity::mpi].add(length);
    thread.mpi.in_gap += length;
}

void observe(Thread& thread, std::uint64_t length, std::uint64_t now) noexcept {
    thread.mpi.slot->timing.observe(length, now, thread.mpi.governor.one_in(), thread.instruments.microsecond);
}

/// Whether a call that was not timed has stayed short and plain. A callback that has started a region has also told the
/// log and the activity clock of this call.
[[gnu::always_inline]] inline bool takes_mean(const Thread& thread) noexcept {
    return thread.mpi.watch.is_recent() && thread.clock.is_at_work();
}

/// Returns that mean.
[[gnu::always_inline]] inline std::uint64_t leave_with_mean(Thread& thread) noexcept {
    MpiThreadState& call = thread.mpi;
    const std::uint64_t length = call.slot->timing.mean();
    thread.activity = Activity::work;
    thread.clock.take_from_work(Activity::mpi, length);
    call.assumed += length;
    call.assumed_in = call.slot->row;
    call.last_end = 0;
    return length;
}

/// Ends a call whose beginning was not timed, and returns the length that it is booked with.
[[gnu::always_inline]] inline std::uint64_t leave_untimed_call(Thread& thread) noexcept {
    MpiThreadState& call = thread.mpi;
    const SiteTiming& timing = call.slot->timing;
    if (takes_mean(thread)) [[likely]] {
        const std::uint64_t length = leave_with_mean(thread);
        if (timing.is_due() && call.role == MpiRole::polls) call.last_end = ticks();
        return length;
    }
    thread.activity = Activity::work;
    const std::uint64_t now = call.last_end = ticks();
    const std::uint64_t length = std::max(call.watch.long_length(now), timing.mean());
    if (call.watch.is_long(length)) observe(thread, length, now);
    if (thread.clock.is_at_work()) thread.clock.take_from_work(Activity::mpi, length);
    call.assumed = 0;
    call.watch.note_reading(now);
    thread.log_state(now);
    return length;
}

/// The same for one that was. `returned` is false if it was left at some earlier time, as by an exception.
[[gnu::always_inline]] inline std::uint64_t leave_timed_call(Thread& thread, bool returned) noexcept {
    MpiThreadState& call = thread.mpi;
    const std::uint64_t start = call.since.get();
    if (call.is_thinned) thread.team_state |= LoggedState::unlogged_mpi;
    const std::uint64_t changed = switch_to(thread, call.activity_before);
    call.last_end = returned ? changed : start;
    if (call.is_thinned) {
        observe(thread, elapsed(start, call.last_end), changed);
        if (!call.slot->timing.is_due()) call.slot->row->key.is_estimate = 1;
        call.watch.note_reading(changed);
    }
    return elapsed(start, call.last_end);
}

[[gnu::always_inline]] inline void finish_call(Thread& thread, const MpiTraffic& traffic, bool returned) noexcept {
    MpiThreadState& call = thread.mpi;
    const std::uint64_t start = call.since.get();
    thread.wait_site = 0;
    const std::uint64_t duration = call.is_timed ? leave_timed_call(thread, returned) : leave_untimed_call(thread);
    call.since.set(0);
    if (call.in_team) [[unlikely]] {
        Process& process = *thread.process;
        thread.life.waits[Activity::mpi].add(duration);
        process.record.header().mpi.team_ticks.fetch_add(process.mpi.team_calls.call_ended(call.last_end),
                                                         std::memory_order_relaxed);
    } else {
        book_outside_teams(thread, duration);
    }
    if (call.slot->row != nullptr) call.slot->row->open_since.set(0);
    MpiRow* row = traffic.group != 0 ? book_on_channel(thread, traffic, start, call.last_end) : nullptr;
    if (row == nullptr && (row = call.slot->row) == nullptr) return;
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

/// An untimed call is shorter than the timed ones whose mean it gets. In a loop that does nothing else, the calls would
/// then add up to more than the time that has passed.
void give_back_excess(Thread& thread, std::uint64_t now) noexcept {
    MpiThreadState& call = thread.mpi;
    const std::uint64_t over = elapsed(elapsed(call.watch.last_reading(), now), std::exchange(call.assumed, 0));
    if (over == 0) return;
    const std::uint64_t excess = std::min({over, call.assumed_in->time.get(), call.in_gap});
    call.assumed_in->time.add(-excess);
    book_outside_teams(thread, -excess);
    thread.clock.take_from_work(Activity::mpi, -excess);
}

/// Returns when it began.
[[gnu::noinline]] std::uint64_t begin_timed_call(Thread& thread, MpiRole role, bool may_thin) noexcept {
    MpiThreadState& call = thread.mpi;
    Process& process = *thread.process;
    thread.team_state &= ~LoggedState::unlogged_mpi;
    thread.wait_site = call.slot->row_number;
    const std::uint64_t now = switch_to(thread, Activity::mpi);
    const bool repeats_poll = role == MpiRole::polls && call.role == MpiRole::polls;
    const std::uint64_t start = repeats_poll ? start_of_repeated_poll(thread, now) : now;
    give_back_excess(thread, start);
    if (may_thin && call.governor.count(2 * (1 + call.slot->timing.take_skipped()))) {
        call.governor.decide(elapsed(process.anchor.ticks, now), 0, process.costs.change, 0);
        if (call.governor.thins()) call.watch.ask_for_pulse();
    }
    if (call.in_team) [[unlikely]]
        process.mpi.team_calls.call_began(start);
    return start;
}

/// Only a timed call tells the log that untimed ones may follow. The start of a region takes that back.
[[gnu::always_inline]] inline bool may_skip_timing(const Thread& thread) noexcept {
    return (thread.team_state & LoggedState::unlogged_mpi) != 0 && thread.mpi.watch.is_recent();
}

/// Returns what stands for its start.
[[gnu::always_inline]] inline std::uint64_t begin_untimed_call(Thread& thread) noexcept {
    thread.mpi.slot->timing.skip();
    thread.clock.show(thread.activity = Activity::mpi);
    return thread.mpi.watch.last_reading();
}

}  // namespace

bool begin_counted_poll(std::uint16_t function, const void* caller, const void* frame) noexcept {
    Thread* thread = this_thread;
    if (thread == nullptr || thread->process != running_process() || in_profiler || !may_skip_timing(*thread) ||
        thread->activity != Activity::work || thread->plain.stage != PlainPart::Stage::none)
        return false;
    const Process& process = *thread->process;
    const Context* context = thread->innermost != nullptr ? thread->innermost->context : process.program;
    MpiSlot* slot = thread->row_set->mpi_slots.find(MpiPlace{caller, context, function, false}.key());
    if (slot == nullptr || slot->timing.is_due() || process.pauses.load(std::memory_order_relaxed) != 0) return false;
    MpiThreadState& call = thread->mpi;
    call.slot = slot;
    call.frame = frame;
    call.function = function;
    call.role = MpiRole::polls;
    call.in_team = call.is_timed = false;
    keep_order();
    call.since.set(
        call.watch.last_reading());  // If a signal handler jumps out from here on, the next call ends this one.
    keep_order();
    slot->row->open_since.set(begin_untimed_call(*thread));
    return true;
}

void end_counted_poll(const void* frame) noexcept {
    Thread* thread = this_thread;
    if (thread == nullptr || thread->process != running_process() || !is_in_mpi_call(*thread) ||
        thread->mpi.frame != frame || !takes_mean(*thread) || thread->mpi.slot->timing.is_due()) [[unlikely]]
        return end_mpi_call(frame, {.known = Bytes::exact});
    MpiRow& row = *thread->mpi.slot->row;
    const std::uint64_t length = leave_with_mean(*thread);
    keep_order();
    thread->mpi.since.set(0);
    book_outside_teams(*thread, length);
    row.open_since.set(0);
    row.calls.add(1);
    row.time.add(length);
}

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
        // Ranks compare the lengths of their collectives call by call, so those are all timed.
        const bool may_thin = role > MpiRole::all_wait && process.may_thin && thread.member == nullptr &&
                              thread.activity == Activity::work && call.slot->row != nullptr;
        call.is_thinned = may_thin && call.governor.thins();
        call.is_timed = !call.is_thinned || call.slot->timing.is_due() || !may_skip_timing(thread);
        const std::uint64_t start =
            call.is_timed ? begin_timed_call(thread, role, may_thin) : begin_untimed_call(thread);
        call.role = role;
        call.function = function;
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
