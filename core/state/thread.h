// What we keep for each live thread.
#pragma once

#include "core/base/guard.h"
#include "core/counters/meter.h"
#include "core/state/clock_writer.h"
#include "core/state/log_writer.h"
#include "core/state/process.h"
#include "core/state/row_set.h"

namespace likwid_auto::core {

struct EndedCall;
struct Fork;
struct Launch;
struct Member;
struct NamedScope;

/// One open call of a region on one thread: a marker, its part in a team, or its life. New regions become children of
/// the innermost scope. A scope is closed by its own address, since markers may overlap and so end in any order.
struct Scope {
    const Context* context = nullptr;
    Meter* meter = nullptr;  // Null for a life.
    Scope* outer = nullptr;
    Scope* inner = nullptr;
    Scope* next_splitting = nullptr;  // See Thread::splitting.
};

enum class ThreadOrigin : std::uint8_t { main, user, runtime };

/// A wait in a pthread call: see core/regions/blocking.h.
struct Blocking {
    Tally since;  // 0 while there is none.
    std::atomic<ConstructKind> kind{};
    const void* caller = nullptr;
    const Context* context = nullptr;
    ConstructRow* row = nullptr;
};

/// A range of Kokkos or NVTX: see core/markers/ranges.h.
struct Range {
    std::uint64_t key = 0;
    Tag* tag = nullptr;  // Null if it is not measured.
};

/// The explicit task that a thread is running, and until when its time has been booked.
struct RunningTask {
    ConstructSlot* site = nullptr;
    std::uint64_t since = 0;
};

/// A thread from its start to its end: see core/regions/thread_life.h.
struct Life {
    Scope scope;  // With no context unless the thread is a region.
    std::uint64_t start = 0;
    OsSample os;
    ThreadRow* open_row = nullptr;
    std::atomic<bool> unrecorded{false};
    std::uint64_t preempted_before_ns = 0;  // Only the main thread has a past.
    PerActivity<Tally> waits;               // In pthread calls and MPI calls that have returned.
    std::array<LifeRow*, 2> provisional_life_rows{};
    // What a provisional end has recorded: the span up to that moment, and each group's rows in the program and region.
    std::uint64_t span = 0;
    std::array<std::array<ThreadRow*, 2>, max_groups> provisional_rows{};
};

/// A thread's part in an outermost team, for as long as nothing has happened inside it: see
/// core/regions/team_entry.cpp.
struct PlainPart {
    enum class Stage : std::uint8_t { none, working, arrived };
    /// Where its events come from.
    enum class Counting : std::uint8_t { tripwire, skipped, lost };

    Stage stage = Stage::none;
    Counting counting{};
    std::uint32_t number = 0;
    std::uint32_t team_size = 0;
    const Fork* fork = nullptr;
    const Context* context = nullptr;
    RowSlot* slot = nullptr;  // Null if the region is excluded.
    std::uint64_t since = 0;
    std::uint64_t faults_mark = 0;  // See OsCounters::is_quiet().
    std::uint64_t work = 0;         // These two are known once it has arrived.
    std::uint64_t span = 0;
};

/// Pooled: when a thread ends, a later one gets the object.
struct Thread {
    Process* process = nullptr;
    int* error_number = nullptr;         // Its errno.
    RowSet* row_set = nullptr;           // Null for a runtime's thread until it joins a team.
    Activity activity = Activity::work;  // What it is doing now, inside or outside a team.
    PlainPart plain;                     // While it has a stage, the fields below know nothing of that team.
    Scope* innermost = nullptr;
    Scope* splitting = nullptr;  // A list of the scopes that book their time by activity. To the others it is all work.
    Member* member = nullptr;    // Its place in the innermost team.
    Member* thinned = nullptr;   // The same, while that is in a thinned lap: see core/regions/thinning.h.
    Launch* launch = nullptr;    // The innermost parallel region that it started.
    Member* first_member = nullptr;
    Launch* first_launch = nullptr;
    std::uint32_t unrecorded_launches = 0;  // Open launches for which there was no memory.
    NamedScope* named_scopes = nullptr;     // The latest first.
    NamedScope* spare_scopes = nullptr;
    std::array<Tag*, 32> tag_guesses{};  // Of its row set: see find_tag().
    RunningTask task;
    std::uint64_t team_state = 0;  // The bits of a LoggedState that come from its place in a team, or from a pause.
    LogWriter log;
    TraceWriter* trace = nullptr;  // That of its row set, if the run is traced.
    std::uint32_t wait_site = 0;   // The detail of a TraceKind::state.
    ClockWriter clock;
    ThinnedLap lap_state;
    Instruments instruments;

    Blocking blocking;
    MpiThreadState mpi;
    GrowingArray<Range> ranges;  // The first `range_count` are open, the latest last.
    std::size_t range_count = 0;
    std::size_t ranges_past_limit = 0;
    // While its stack pointer is between these two, there is room on its stack to unwind it.
    std::uintptr_t roomy_stack_low = 0;
    std::uintptr_t roomy_stack_high = 0;
    ThreadOrigin origin = ThreadOrigin::user;
    pid_t id = 0;
    Life life;
    EndedCall* ended_call = nullptr;  // Made when a consumer first wants one.
    Thread* next_free = nullptr;
    Thread* next_created = nullptr;

    [[nodiscard]] const Context* context() const noexcept {
        return innermost == nullptr ? nullptr : innermost->context;
    }

    /// Call one of these four after each change of context or activity. They tell the log, the clock and the trace.
    [[gnu::always_inline]] void log_state(std::uint64_t now) noexcept { log_state(now, TraceKind::state, wait_site); }

    [[gnu::always_inline]] void log_state(std::uint64_t now, TraceKind kind, std::uint64_t detail = 0) noexcept {
        log.write(now, state_in(context(), activity));
        clock.change(now, activity);
        trace_event(now, kind, context(), activity, detail);
    }

    /// For the time in which its team starts or joins, when the thread has no scope there.
    [[gnu::always_inline]] void log_idle_in(const Context* team, std::uint64_t now,
                                            TraceKind kind = TraceKind::state) noexcept {
        log.write(now, state_in(team, Activity::closing));
        clock.change(now, Activity::closing);
        if (team != nullptr) trace_event(now, kind, team, Activity::closing, 0);
    }

    /// See LoggedState::may_wait.
    [[gnu::always_inline]] void log_lock_request(std::uint64_t now) noexcept {
        log.write(now, LoggedState::may_wait | state_in(context(), activity));
        clock.change(now, ClockState::lock_request);
        trace_event(now, TraceKind::state, context(), activity, wait_site);
    }

    [[gnu::always_inline]] void trace_event(std::uint64_t now, TraceKind kind, const Context* of, Activity doing,
                                            std::uint64_t detail) noexcept {
        if (trace != nullptr) [[unlikely]]
            write_trace(now, kind, of, doing, detail);
    }

    /// Gives it a row set, which may be null, and with that its trace.
    void take_rows(RowSet* rows) noexcept;

    [[nodiscard]] std::uint64_t state_in(const Context* of, Activity doing) const noexcept {
        return (of == nullptr ? 0 : of->number) | LoggedState::of_activity(doing) | team_state;
    }

    /// The time, just after lap(). That has read the clock if there was a scope to book the lap to.
    [[nodiscard]] std::uint64_t time_of_lap() const noexcept {
        return splitting != nullptr ? splitting->meter->mark() : ticks();
    }

    /// The team_state of a thread outside all teams.
    [[nodiscard]] std::uint64_t state_outside_teams() const noexcept {
        return process->pauses.load(std::memory_order_relaxed) != 0 ? LoggedState::paused : 0;
    }

    void open_scope(Scope& scope) noexcept {
        scope.outer = innermost;
        scope.inner = nullptr;
        if (innermost != nullptr) innermost->inner = &scope;
        keep_order();
        innermost = &scope;
    }

    void close_scope(Scope& scope) noexcept {
        if (scope.outer != nullptr) scope.outer->inner = scope.inner;
        (scope.inner != nullptr ? scope.inner->outer : innermost) = scope.outer;
        if (instruments.competing_groups != 0) [[unlikely]] {
            if (const Meter* holder = pmu_holder()) holder->reclaim_pmu(instruments);
        }
    }

    void start_splitting(Scope& scope) noexcept {
        stop_splitting(scope);  // If a runtime skipped an event it may be listed still, and twice would make a loop.
        scope.next_splitting = splitting;
        keep_order();
        splitting = &scope;
    }

    void stop_splitting(Scope& scope) noexcept {
        Scope** link = &splitting;
        while (*link != nullptr && *link != &scope) link = &(*link)->next_splitting;
        if (*link != nullptr) *link = scope.next_splitting;
    }

    /// Ends the current lap of each scope that splits its time, and books it as `spent`.
    [[gnu::always_inline]] void lap(Activity spent) noexcept {
        for (Scope* scope = splitting; scope != nullptr; scope = scope->next_splitting)
            scope->meter->lap(instruments, spent);
    }

    /// The meter of the innermost scope that needs the PMU for its group, if there are groups to compete for it.
    [[nodiscard]] const Meter* pmu_holder() const noexcept;

    /// The row for one context, group, thread number and team size, made on first use. Null if there is no room.
    [[nodiscard]] RowSlot* row_slot(const Context* of, std::uint8_t group, std::uint32_t number,
                                    std::uint32_t team_size) noexcept {
        const Key key{word(of) | group, std::uint64_t{team_size} << 32 | number};
        RowSlot* slot = row_set->rows.find(key);
        return slot != nullptr ? slot : add_row_slot(key, of, group, number, team_size);
    }

    /// A construct and this thread's row for it, made on first use. Null if there is no room. With `callers`, the
    /// whole path tells the place from others.
    [[nodiscard, gnu::always_inline]] ConstructSlot* construct_slot(
        const ConstructPlace& place, const Context& of, std::span<const void* const> callers = {}) noexcept {
        Key key = place.key(&of);
        for (const void* caller : callers) key.first = mix(key.first, word(caller));
        ConstructSlot* slot = row_set->constructs.find(key);
        return slot != nullptr ? slot : add_construct_slot(key, place, of, callers);
    }

    [[nodiscard, gnu::always_inline]] ConstructRow* construct_row(const ConstructPlace& place, const Context& of,
                                                                  std::span<const void* const> callers = {}) noexcept {
        const ConstructSlot* slot = construct_slot(place, of, callers);
        return slot == nullptr ? nullptr : slot->row;
    }

    [[nodiscard]] ConstructRow* stretch_row(const Construct& stretch, std::uint32_t number,
                                            std::uint32_t team_size) noexcept {
        const Key key{word(&stretch), std::uint64_t{team_size} << 32 | number};
        ConstructRow* row = row_set->stretch_rows.find(key);
        return row != nullptr ? row : add_stretch_row(key, stretch, number, team_size);
    }

    /// Null if the group has no socket-wide events, or there is no room.
    [[nodiscard]] SocketMeter* socket_meter(const Context* of, std::uint8_t group) noexcept;

private:
    void write_trace(std::uint64_t now, TraceKind kind, const Context* of, Activity doing,
                     std::uint64_t detail) noexcept;
    ConstructSlot* add_construct_slot(Key key, const ConstructPlace& place, const Context& of,
                                      std::span<const void* const> callers) noexcept;
    ConstructRow* add_stretch_row(Key key, const Construct& stretch, std::uint32_t number,
                                  std::uint32_t team_size) noexcept;
    RowSlot* add_row_slot(Key key, const Context* of, std::uint8_t group, std::uint32_t number,
                          std::uint32_t team_size) noexcept;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread* this_thread = nullptr;
using ResumeThread = Thread*() noexcept;
/// Set while this_thread is null only because it awaits a repair: see core/regions/jumps.h.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local ResumeThread* resume_thread = nullptr;

/// Null if this thread has not been measured yet. What a forked child inherits does not count.
[[nodiscard]] inline Thread* known_thread() noexcept {
    Thread* thread = this_thread;
    if (thread == nullptr) [[unlikely]]
        return resume_thread == nullptr ? nullptr : resume_thread();
    return thread->process == running_process() ? thread : nullptr;
}

/// Starts measuring the process and the thread, as far as needed. Null if that cannot be done.
/// It is defined in core/session/, and is one of two calls from a lower folder to a higher one: any hook may come
/// first.
[[nodiscard]] Thread* attach_thread() noexcept;

/// known_thread(), which begins measuring if that has not happened yet.
[[nodiscard]] Thread* attached_thread() noexcept;

/// this_thread while it is in a thinned lap. A forked child inherits it, but not the record that it leads to.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread* thinned_thread = nullptr;

/// Turns the thread's PlainPart into a Member. It is defined in core/regions/, and is the other call upwards.
void become_member(Thread& thread) noexcept;

/// Runs `step(thread)` as bookkeeping, for an event that knows how to treat a PlainPart.
template <typename Step>
[[gnu::always_inline]] inline void bookkeep_plainly(Thread* thread, Step&& step) noexcept {
    if (thread != nullptr) [[likely]] {
        bookkeep(
            [&]() __attribute__((always_inline)) { step(*thread); }, *thread->error_number);
    }
}

/// The same for any other event.
template <typename Step>
[[gnu::always_inline]] inline void bookkeep_on(Thread* thread, Step&& step) noexcept {
    bookkeep_plainly(
        thread, [&](Thread & own) __attribute__((always_inline)) {
            if (own.plain.stage != PlainPart::Stage::none) [[unlikely]]
                become_member(own);
            step(own);
        });
}

/// The calling thread, and measuring begins if that has not happened yet. Null if it cannot.
[[nodiscard, gnu::always_inline]] inline Thread* any_thread() noexcept {
    Thread* thread = this_thread;
    return thread != nullptr && thread->process == running_process() ? thread : attached_thread();
}

/// Runs `step(Thread&)` as bookkeeping, and begins measuring if that has not happened yet.
template <typename Step>
[[gnu::always_inline]] inline void with_thread(Step&& step) noexcept {
    bookkeep_on(any_thread(), step);
}

/// The same, but only on a thread that is being measured.
template <typename Step>
[[gnu::always_inline]] inline void with_known_thread(Step&& step) noexcept {
    bookkeep_on(known_thread(), step);
}

}  // namespace likwid_auto::core
