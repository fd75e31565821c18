// What we keep for each live thread.
#pragma once

#include "core/base/guard.h"
#include "core/counters/meter.h"
#include "core/state/process.h"
#include "core/state/row_set.h"

namespace likwid_auto::core {

struct Audience;
struct Launch;
struct Member;
struct OpenMarker;

/// An open marker, a place in a team, or a thread's life. New regions become children of the innermost one.
/// Markers may overlap, so any scope can end first.
struct Scope {
    const Context* context = nullptr;
    const Meter* meter = nullptr;
    Scope* outer = nullptr;
    Scope* inner = nullptr;
};

enum class ThreadOrigin : std::uint8_t { main, user, runtime };

/// A thread from its start to its end: see core/regions/thread_life.h.
struct Life {
    Scope scope;  // With no context unless the thread is a region.
    std::uint64_t start = 0;
    OsSample os;
    ThreadRow* open_row = nullptr;
    std::atomic<bool> unrecorded{false};
};

/// Pooled: when a thread ends, a later one gets the object.
struct Thread {
    Process* process = nullptr;
    Ledger* ledger = nullptr;  // Null for a runtime's thread until it joins a team.
    Scope* innermost = nullptr;
    Member* member = nullptr;  // Its place in the innermost team.
    Launch* launch = nullptr;  // The innermost that it started.
    Member* first_member = nullptr;
    Launch* first_launch = nullptr;
    std::uint32_t unrecorded_launches = 0;  // For want of memory.
    OpenMarker* open_markers = nullptr;     // The latest first.
    OpenMarker* spare_markers = nullptr;
    Instruments instruments;

    ThreadOrigin origin = ThreadOrigin::user;
    pid_t id = 0;
    Life life;
    Audience* audience = nullptr;
    Thread* next_free = nullptr;
    Thread* next_created = nullptr;

    [[nodiscard]] const Context* context() const noexcept {
        return innermost == nullptr ? nullptr : innermost->context;
    }

    void open_scope(Scope& scope) noexcept {
        scope.outer = innermost;
        scope.inner = nullptr;
        if (innermost != nullptr) innermost->inner = &scope;
        innermost = &scope;
    }

    void close_scope(Scope& scope) noexcept {
        if (scope.outer != nullptr) scope.outer->inner = scope.inner;
        (scope.inner != nullptr ? scope.inner->outer : innermost) = scope.outer;
        if (instruments.rival_groups != 0) [[unlikely]] {
            if (const Meter* holder = pmu_holder()) holder->reclaim_pmu(instruments);
        }
    }

    /// The meter of the innermost scope that needs the PMU for its group, if there are groups to compete for it.
    [[nodiscard]] const Meter* pmu_holder() const noexcept;

    /// The row for these, made on first use. Null if there is no room.
    [[nodiscard]] RowSlot* row_slot(const Context* of, std::uint8_t group, std::uint32_t number,
                                    std::uint32_t team_size) noexcept {
        const Key key{word(of) | group, std::uint64_t{team_size} << 32 | number};
        RowSlot* slot = ledger->rows.find(key);
        return slot != nullptr ? slot : add_row_slot(key, of, group, number, team_size);
    }

    /// Null if the group has no socket-wide events, or there is no room.
    [[nodiscard]] SocketMeter* socket_meter(const Context* of, std::uint8_t group) noexcept;

private:
    RowSlot* add_row_slot(Key key, const Context* of, std::uint8_t group, std::uint32_t number,
                          std::uint32_t team_size) noexcept;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread* this_thread = nullptr;

/// Null if this thread has not been measured yet. What a forked child inherits does not count.
[[nodiscard]] inline Thread* known_thread() noexcept {
    Thread* thread = this_thread;
    return thread != nullptr && thread->process == running_process() ? thread : nullptr;
}

/// Starts measuring the process and the thread, as far as needed. Null if that cannot be done.
[[nodiscard]] Thread* attach_thread() noexcept;

/// Runs `step(Thread&)` as bookkeeping, and begins measuring if that has not happened yet.
template <typename Step>
[[gnu::always_inline]] inline void with_thread(Step&& step) noexcept {
    bookkeep([&]() __attribute__((always_inline)) {
        Thread* thread = known_thread();
        if (thread == nullptr) [[unlikely]]
            thread = attach_thread();
        if (thread != nullptr) step(*thread);
    });
}

/// The same, but only on a thread that is being measured.
template <typename Step>
[[gnu::always_inline]] inline void with_known_thread(Step&& step) noexcept {
    if (Thread* thread = known_thread()) bookkeep([&]() __attribute__((always_inline)) { step(*thread); });
}

}  // namespace likwid_auto::core
