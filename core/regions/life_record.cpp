#include "core/regions/life_record.h"

namespace likwid_auto::core {
namespace {

/// Only a thread itself may write to its rows. So when the exiting thread records the life of one that is still
/// running, it appends new rows.
ThreadRow* row_for_life(Thread& thread, const Context* context, std::uint8_t group, bool on_that_thread) noexcept {
    if (context == nullptr || thread.row_set == nullptr) return nullptr;
    if (on_that_thread) {
        const RowSlot* slot = thread.row_slot(context, group, thread.row_set->number, 0);
        return slot == nullptr ? nullptr : slot->row;
    }
    const RowKey key{context->number, thread.row_set->number,     0, thread.instruments.counter_counts[group],
                     group,           thread.row_set->by_creation};
    return thread.process->record.append_row<ThreadRow>(EntryType::thread_row, key);
}

ThreadTotals life_totals(const Thread& thread, const OsSample& end, const ThreadUsage& before) noexcept {
    const Life& life = thread.life;
    const std::uint64_t now = ticks();
    ThreadTotals totals;
    totals.calls = 1;
    const std::uint64_t duration = totals.ticks[Activity::work] = elapsed(life.start, now);
    totals.extremes = {duration, duration};
    // The main thread waited for the collector to start.
    if (thread.origin == ThreadOrigin::main) totals.overhead = elapsed(thread.process->anchor.ticks, life.start);
    if (life.scope.context != nullptr) totals.span = life.scope.context->site->call_ended(life.start, now);
    if (end.epoch == 0 || end.epoch != life.os.epoch) {
        totals.lost_calls = 1;
        return totals;
    }
    totals.cpu_ns = before.cpu_ns + elapsed(life.os.cpu_ns, end.cpu_ns);
    totals.page_faults = before.page_faults + elapsed(life.os.page_faults, end.page_faults);
    totals.context_switches = before.context_switches + elapsed(life.os.context_switches, end.context_switches);
    return totals;
}

}  // namespace

void start_life(Thread& thread, const Context* context) noexcept {
    Life& life = thread.life;
    life.scope.context = context;
    life.open_row = row_for_life(thread, context, 0, true);
    if (life.open_row != nullptr) life.open_row->open.store(1, std::memory_order_relaxed);
    if (context != nullptr) thread.open_scope(life.scope);
    life.os = thread.instruments.os.sample_from_kernel();
    life.start = ticks();
    if (context != nullptr) context->site->call_began(life.start);
    life.unrecorded.store(true, std::memory_order_release);
}

EndedCall* record_life(Thread& thread, bool on_that_thread, const Subscription& wanted) noexcept {
    Life& life = thread.life;
    if (!life.unrecorded.exchange(false, std::memory_order_acquire)) return nullptr;
    Process& process = *thread.process;
    if (thread.row_set == nullptr) thread.row_set = process.row_sets.for_runtime_thread();
    Instruments& instruments = thread.instruments;
    const OsSample end =
        on_that_thread ? instruments.os.sample_from_kernel() : instruments.os.sample_from_outside(thread.id);
    const ThreadUsage before = thread.origin == ThreadOrigin::main ? process.main_usage : ThreadUsage{};
    const ThreadTotals totals = life_totals(thread, end, before);

    EndedCall* ended = nullptr;
    for (std::uint8_t group = 0; group < static_cast<std::uint8_t>(process.plan.group_count); ++group) {
        const std::size_t count = instruments.counter_counts[group];
        std::array<CounterReading, max_thread_counters> readings;
        std::array<CounterTotals, max_thread_counters> counts;
        instruments.counters.read(group, {readings.data(), count}, end.cpu_ns, on_that_thread);
        for (std::size_t i = 0; i < count; ++i) {
            constexpr std::uint64_t negligible_ns = 200'000;
            if (before.cpu_ns > negligible_ns) readings[i].missed_ns += before.cpu_ns;
            counts[i] = count_between(CounterReading::from({}), readings[i], totals.cpu_ns);
        }
        for (const Context* context : {process.program, life.scope.context}) {
            ThreadRow* row = row_for_life(thread, context, group, on_that_thread);
            if (row == nullptr) continue;
            row->cpu.store(static_cast<std::int16_t>(end.cpu), std::memory_order_relaxed);
            row->add(totals, {counts.data(), count});
        }
        if (group != 0 || wanted.detail == Detail::none) continue;
        ended = &describe_call(thread, wanted, *life.scope.context, group, life.start, totals.ticks.sum(), nullptr);
        ended->own_part.keep(life.start, totals, {counts.data(), count}, *life.open_row);
    }
    if (life.open_row != nullptr) life.open_row->open.store(0, std::memory_order_relaxed);
    return ended;
}

}  // namespace likwid_auto::core
