#include "core/regions/life_record.h"

#include <mutex>

#include "core/counters/scheduler.h"
#include "core/link/startup.h"
#include "core/regions/blocking.h"

namespace likwid_auto::core {
namespace {

/// Only a thread itself may write to its rows. So when the exiting thread records the life of one that is still
/// running, it appends new rows. So does a provisional end, whose rows must be free to be cleared.
ThreadRow* row_for_life(Thread& thread, const Context* context, std::uint8_t group, bool usual_row) noexcept {
    if (context == nullptr || thread.row_set == nullptr) return nullptr;
    if (usual_row) {
        const RowSlot* slot = thread.row_slot(context, group, thread.row_set->number, 0);
        return slot == nullptr ? nullptr : slot->row;
    }
    const RowKey key{context->number, thread.row_set->number,     0, thread.instruments.counter_counts[group],
                     group,           thread.row_set->by_creation};
    return thread.process->record.append_row<ThreadRow>(EntryType::thread_row, key);
}

ThreadTotals life_totals(Thread& thread, const OsSample& end, const ThreadUsage& before, LifeEnd kind) noexcept {
    Life& life = thread.life;
    const std::uint64_t now = ticks();
    ThreadTotals totals;
    totals.calls = 1;
    const std::uint64_t duration = elapsed(life.start, now);
    totals.ticks = blocked_ticks(thread, now);
    totals.ticks[Activity::work] = elapsed(totals.ticks.sum(), duration);
    totals.extremes = {duration, duration};
    // The main thread waited for the collector to start.
    if (thread.origin == ThreadOrigin::main) totals.overhead = elapsed(thread.process->anchor.ticks, life.start);
    if (life.scope.context != nullptr) {
        Site& site = *life.scope.context->site;
        totals.span = life.span += site.calls.call_ended(now);
        if (kind == LifeEnd::provisional) site.calls.call_began(now);
        if (kind == LifeEnd::final && &thread == known_thread())
            thread.trace_event(now, TraceKind::closed, nullptr, Activity::work, 0);
    }
    if (end.epoch == 0 || end.epoch != life.os.epoch) {
        totals.lost_calls = 1;
        return totals;
    }
    totals.cpu_ns = before.cpu_ns + elapsed(life.os.cpu_ns, end.cpu_ns);
    totals.page_faults = before.page_faults + elapsed(life.os.page_faults, end.page_faults);
    totals.context_switches = before.context_switches + elapsed(life.os.context_switches, end.context_switches);
    return totals;
}

void record_scheduling(Thread& thread, std::uint64_t duration, LifeEnd end, bool on_that_thread) noexcept {
    constexpr std::uint64_t worth_asking_us = 10'000;  // The answer is in /proc, and takes 10 µs or more.
    Process& process = *thread.process;
    Life& life = thread.life;
    LifeTotals totals;
    // The main thread's life also has the time before measuring began.
    const bool is_main = thread.origin == ThreadOrigin::main;
    const std::uint64_t earlier_us = is_main ? elapsed(startup().ns, process.anchor.ns) / 1000 : 0;
    if (duration + earlier_us * process.ticks_per_microsecond > worth_asking_us * process.ticks_per_microsecond &&
        read_preempted_ns(thread.id, totals.preempted_ns)) {
        totals.examined = duration;
        if (is_main)
            totals.preempted_ns = process.main_preempted_ns + elapsed(life.preempted_before_ns, totals.preempted_ns);
    }
    if (thread.origin == ThreadOrigin::user) read_thread_name(on_that_thread ? 0 : thread.id, totals.name);
    const std::array contexts{process.program, life.scope.context};
    for (std::size_t i = 0; i < contexts.size() && thread.row_set != nullptr; ++i) {
        if (contexts[i] == nullptr) continue;
        const std::uint32_t number = thread.row_set->number;
        RowSlot* slot = on_that_thread && end == LifeEnd::final ? thread.row_slot(contexts[i], 0, number, 0) : nullptr;
        LifeRow* row = slot == nullptr ? nullptr : slot->life_row;
        if (row == nullptr) {
            row = process.record.append_row<LifeRow>(
                EntryType::life_row, {contexts[i]->number, number, 0, 0, 0, thread.row_set->by_creation});
        }
        if (slot != nullptr) slot->life_row = row;
        if (end == LifeEnd::provisional) life.provisional_life_rows[i] = row;
        if (row != nullptr) row->add(totals, {});
    }
}

/// Unlike the threads' rows, this needs no counter, and includes the threads that we never saw.
void record_usage(Process& process) noexcept {
    rusage usage{};
    if (system_call(SYS_getrusage, RUSAGE_SELF, &usage) != 0) return;
    const ThreadUsage& before = startup().usage;  // It may be that of the program before an exec.
    ProcessUsage& recorded = process.record.header().usage;
    recorded.cpu_ns.set(elapsed(before.cpu_ns, to_ns(usage.ru_utime) + to_ns(usage.ru_stime)));
    recorded.system_ns.set(elapsed(before.system_ns, to_ns(usage.ru_stime)));
    recorded.page_faults.set(
        elapsed(before.page_faults, static_cast<std::uint64_t>(usage.ru_minflt + usage.ru_majflt)));
    recorded.peak_bytes.set(static_cast<std::uint64_t>(usage.ru_maxrss) << 10);
}

void stop_program_sockets(Process& process) noexcept {
    for (SocketMeter* meter : process.program_sockets) {
        if (meter == nullptr) continue;
        meter->clear();  // An earlier stop() has added a part of the same counts.
        meter->stop();
    }
}

}  // namespace

void start_life(Thread& thread, const Context* context) noexcept {
    Life& life = thread.life;
    life.scope.context = context;
    life.span = 0;
    life.open_row = row_for_life(thread, context, 0, true);
    for (Tally& wait : life.waits) wait.set(0);
    if (thread.origin == ThreadOrigin::main) (void)read_preempted_ns(thread.id, life.preempted_before_ns);
    if (context != nullptr) thread.open_scope(life.scope);
    life.os = thread.instruments.os.sample_from_kernel();
    life.start = ticks();
    if (life.open_row != nullptr) life.open_row->open.store(life.start, std::memory_order_relaxed);
    if (context != nullptr) context->site->calls.call_began(life.start);
    life.unrecorded.store(true, std::memory_order_release);
}

EndedCall* record_life(Thread& thread, LifeEnd end, const Subscription& wanted) noexcept {
    Life& life = thread.life;
    if (!life.unrecorded.load(std::memory_order_acquire)) return nullptr;
    const bool is_final = end == LifeEnd::final;
    const bool on_that_thread = &thread == known_thread();
    life.unrecorded = !is_final;
    for (std::size_t group = 0; group < max_groups; ++group) {
        for (ThreadRow*& row : life.provisional_rows[group]) {
            if (row != nullptr) std::exchange(row, nullptr)->clear(thread.instruments.counter_counts[group]);
        }
    }
    for (LifeRow*& row : life.provisional_life_rows) {
        if (row != nullptr) std::exchange(row, nullptr)->clear(0);
    }
    Process& process = *thread.process;
    if (thread.row_set == nullptr) thread.row_set = process.row_sets.for_runtime_thread();
    Instruments& instruments = thread.instruments;
    const OsSample os =
        on_that_thread ? instruments.os.sample_from_kernel() : instruments.os.sample_from_outside(thread.id);
    const ThreadUsage before = thread.origin == ThreadOrigin::main ? process.main_usage : ThreadUsage{};
    const ThreadTotals totals = life_totals(thread, os, before, end);
    record_scheduling(thread, totals.ticks.sum(), end, on_that_thread);

    EndedCall* ended = nullptr;
    for (std::uint8_t group = 0; group < static_cast<std::uint8_t>(process.plan.group_count); ++group) {
        const std::size_t count = instruments.counter_counts[group];
        std::array<CounterReading, max_thread_counters> readings;
        std::array<CounterTotals, max_thread_counters> counts;
        instruments.counters.read(group, {readings.data(), count}, os.cpu_ns, on_that_thread);
        for (std::size_t i = 0; i < count; ++i) {
            constexpr std::uint64_t negligible_ns = 200'000;
            if (before.cpu_ns > negligible_ns) readings[i].missed_ns += before.cpu_ns;
            counts[i] = count_between(CounterReading::from({}), readings[i], totals.cpu_ns);
        }
        for (const Context* context : {process.program, life.scope.context}) {
            ThreadRow* row = row_for_life(thread, context, group, on_that_thread && is_final);
            if (row == nullptr) continue;
            if (!is_final) life.provisional_rows[group][context == process.program ? 0 : 1] = row;
            row->cpu.store(static_cast<std::int16_t>(os.cpu), std::memory_order_relaxed);
            row->add(totals, {counts.data(), count});
        }
        if (group != 0 || wanted.detail == Detail::none) continue;
        ended = &describe_call(thread, wanted, *life.scope.context, group, life.start, totals.ticks.sum(), nullptr);
        ended->own_part.keep(life.start, totals, {counts.data(), count}, *life.open_row);
    }
    if (life.open_row != nullptr) life.open_row->open.store(0, std::memory_order_relaxed);
    return ended;
}

void record_all_lives(Process& process, LifeEnd end) noexcept {
    const std::lock_guard lock(process.threads_mutex);
    for (Thread* thread = process.created_threads; thread != nullptr; thread = thread->next_created)
        record_life(*thread, end);
    record_usage(process);
    stop_program_sockets(process);
}

void record_own_life(Process& process) noexcept {
    Thread* thread = known_thread();
    const std::lock_guard lock(process.threads_mutex);
    if (thread != nullptr) record_life(*thread, LifeEnd::final);
    stop_program_sockets(process);
}

}  // namespace likwid_auto::core
