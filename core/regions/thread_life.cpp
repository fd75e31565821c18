#include "core/regions/thread_life.h"

#include <algorithm>
#include <mutex>

#include "core/link/messages.h"
#include "core/loader/callers.h"
#include "core/model/job_launchers.h"
#include "core/regions/blocking.h"
#include "core/regions/jumps.h"
#include "core/regions/life_record.h"
#include "core/regions/mpi_calls.h"
#include "core/regions/pinning.h"
#include "core/regions/scopes.h"
#include "core/regions/teams.h"

namespace likwid_auto::core {

/// Both the creator and the new thread use it, and the second to finish returns it to the pool.
struct ThreadCreation {
    Process* process = nullptr;
    ThreadStart start;
    ThreadOrigin origin{};
    RowSet* row_set = nullptr;
    const Context* context = nullptr;
    std::size_t list_entry = 0;  // 0: not to be pinned.
    bool is_mpi_helper = false;
    bool creator_unpinned = false;
    bool awaited = false;  // The creator waits until `placed` is set.
    std::atomic<std::uint32_t> placed{0};
    std::atomic<int> users{0};
    ThreadCreation* next_free = nullptr;
};

namespace {

constinit pthread_key_t exit_key;
constinit bool exit_key_made = false;
constinit pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;

void release_creation(ThreadCreation& creation) noexcept {
    if (--creation.users != 0) return;
    const std::lock_guard lock(creation.process->threads_mutex);
    creation.next_free = creation.process->free_creations;
    creation.process->free_creations = &creation;
}

/// Adds the time for which it lives to what threads' starts and ends have cost.
class ThreadCost {
public:
    explicit ThreadCost(Process& process) noexcept : total_(process.record.header().thread_cost) {}
    ~ThreadCost() { total_.fetch_add(elapsed(start_, ticks()), std::memory_order_relaxed); }

private:
    std::atomic<std::uint64_t>& total_;
    std::uint64_t start_ = ticks();
};

void close_counters(Thread& thread, bool mapped) noexcept {
    thread.instruments.counters.close(mapped);
    thread.instruments.os.close(mapped);
}

void end_life() noexcept {
    EndedCall* ended = nullptr;
    with_known_thread([&](Thread& thread) {
        const ThreadCost cost(*thread.process);
        if (thread.ended_call != nullptr && std::exchange(thread.ended_call->in_delivery, false))
            thread.process->consumer.load()->abandon(*thread.ended_call);
        end_open_mpi_call(thread);
        const Life& life = thread.life;
        const Subscription wanted =
            life.open_row == nullptr ? Subscription{} : subscribe(thread, *life.scope.context->site);
        const std::lock_guard lock(thread.process->threads_mutex);
        ended = record_life(thread, LifeEnd::final, wanted);
    });
    if (ended != nullptr) deliver(*ended);
}

/// The destructor of the thread-exit key.
void detach(void*) {
    leave_interrupted_bookkeeping();  // A signal handler may have called pthread_exit, or the thread was cancelled.
    end_life();
    with_known_thread([](Thread& thread) {
        const SignalsBlocked blocked;
        Process& process = *thread.process;
        const ThreadCost cost(process);
        const std::uint64_t now = ticks();
        process.record.header().concurrency.change(-concurrency_of(thread), now);
        while (NamedScope* handle = thread.named_scopes) {
            if (handle->row != nullptr) handle->row->open = open_for_good + elapsed(handle->row->open, now);
            abandon_scope(thread, *handle);
        }
        thread.range_count = thread.ranges_past_limit = 0;
        abandon_teams(thread);
        thread.log.end();
        thread.clock.place = {};
        thread.clock.change(now, Activity::work);
        thread.trace_event(now, TraceKind::closed, nullptr, Activity::work, 0);
        const std::lock_guard lock(process.threads_mutex);
        close_counters(thread, true);
        process.row_sets.release(thread.row_set, thread.origin == ThreadOrigin::runtime);
        thread.next_free = process.free_threads;
        process.free_threads = &thread;
        this_thread = nullptr;
        --process.measured_threads;
        if (thread.origin != ThreadOrigin::runtime) --process.program_threads;
    });
}

Thread* new_thread(Process& process) noexcept {
    auto* thread = create<Thread>();
    if (thread == nullptr) return nullptr;
    thread->process = &process;
    Instruments& instruments = thread->instruments;
    instruments.costs = process.costs;
    thread->lap_state.watch.attach(process.record.header(), process.ticks_per_microsecond);
    thread->mpi.watch.attach(process.record.header(), process.ticks_per_microsecond);
    instruments.microsecond = process.ticks_per_microsecond;
    std::uint16_t pmu_groups = 0;
    for (std::size_t group = 0; group < process.plan.group_count; ++group) {
        instruments.counter_counts[group] = static_cast<std::uint8_t>(process.plan.groups[group].thread_counter_count);
        if (process.plan.groups[group].uses_pmu) pmu_groups |= static_cast<std::uint16_t>(1U << group);
    }
    instruments.competing_groups = std::popcount(pmu_groups) > 1 ? pmu_groups : 0;
    if (const std::size_t most = std::ranges::max(instruments.counter_counts); most != 0) {
        auto* scratch = create<CounterReading>(most);
        if (scratch == nullptr) return nullptr;
        instruments.scratch = {scratch, most};
    }
    thread->next_created = process.created_threads;
    return process.created_threads = thread;
}

Thread* take_thread(Process& process) noexcept {
    const std::lock_guard lock(process.threads_mutex);
    Thread* thread = process.free_threads;
    if (thread == nullptr) return new_thread(process);
    process.free_threads = thread->next_free;
    return thread;
}

void open_counters(Thread& thread) noexcept {
    Process& process = *thread.process;
    if (!process.plan.perf_available) return;
    int error = thread.instruments.os.open(process.anchor, process.plan.fast_os_reads);
    if (error == 0) error = thread.instruments.counters.open(process.plan);
    if (error == 0) return;
    if (is_sandboxed()) return process.report_sandbox();
    process.warn(Warning::counters_lost,
                 {"a thread's counters did not open (", describe_error(error), "), so its events are n/a",
                  error == EMFILE ? "; raise the limit on open files (ulimit -n)" : ""});
}

/// Gives the calling thread all that it needs to be measured.
Thread* equip_thread(Process& process, ThreadOrigin origin, RowSet* row_set) noexcept {
    Thread* thread = row_set != nullptr || origin == ThreadOrigin::runtime ? take_thread(process) : nullptr;
    if (thread == nullptr) {
        process.report_no_room();
        return nullptr;
    }
    pthread_once(&exit_key_once, [] { exit_key_made = pthread_key_create(&exit_key, detach) == 0; });
    if (exit_key_made) pthread_setspecific(exit_key, thread);
    ++process.measured_threads;
    thread->origin = origin;
    thread->error_number = &errno;
    thread->take_rows(row_set);
    thread->id = thread_id();
    thread->innermost = nullptr;
    open_counters(*thread);
    return thread;
}

/// `stack_bytes` is 0 for a thread whose start we did not see.
void find_room_on_stack(Thread& thread, std::size_t stack_bytes) noexcept {
    constexpr std::size_t reserve = std::size_t{128} << 10;  // For the unwinder, and the thread-local variables.
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    const bool is_main = thread.origin == ThreadOrigin::main;
    // The main thread's first call may come from any depth, so half of its stack is taken to lie on either side.
    if (is_main) stack_bytes = std::min<rlim_t>(resource_limit(RLIMIT_STACK).rlim_cur, rlim_t{8} << 20) / 2;
    thread.roomy_stack_high = here + (is_main ? stack_bytes : 4096);
    thread.roomy_stack_low = stack_bytes > reserve ? here - (stack_bytes - reserve) : UINTPTR_MAX;
}

Thread* begin_life(Thread* thread, const Context* context, std::size_t stack_bytes = 0) noexcept {
    if (thread == nullptr) return this_thread = nullptr;
    find_room_on_stack(*thread, stack_bytes);
    thread->team_state = thread->state_outside_teams();
    const Activity first = thread->origin == ThreadOrigin::runtime ? Activity::closing : Activity::work;
    thread->log.begin(*thread->process, thread->id, thread->state_in(context, first));
    thread->wait_site = 0;
    thread->mpi.assumed = 0;  // Its row may be another thread's by now.
    thread->clock.begin(thread->process->record, thread->origin == ThreadOrigin::main);
    if (thread->origin != ThreadOrigin::runtime) thread->clock.place = ClockState::at_work(ClockPlace::outside, 1);
    start_life(*thread, context);
    if (context != nullptr) thread->trace_event(thread->life.start, TraceKind::opened, context, Activity::work, 0);
    // The main thread counts from the start.
    if (thread->origin == ThreadOrigin::user)
        thread->process->record.header().concurrency.change(Concurrency::other_thread, thread->life.start);
    return this_thread = thread;
}

/// As with likwid-pin: the main thread has the first entry, and a skipped thread uses up none.
std::size_t next_list_entry(Process& process) noexcept {
    const std::uint64_t order = process.user_threads_created++;
    const bool skipped = order < 64 && (process.plan.skip_mask >> order & 1) != 0;
    return skipped || process.plan.cpu_count == 0 ? 0 : ++process.user_threads_pinned;
}

Site* site_of_routine(Registry& registry, const void* routine) noexcept {
    if (Site* known = registry.find_code_site(RegionKind::thread, {word(routine)})) return known;
    std::array<const void*, max_callers + 1> creators{};
    return registry.code_site({RegionKind::thread, {word(routine)}, routine, capture_callers(creators)});
}

ThreadCreation* prepare_creation(Process& process, ThreadStart start, bool has_own_mask, bool by_mpi) noexcept {
    const SignalsBlocked blocked;
    const Module* module = find_module(start.routine);
    if (module != nullptr && module->is_strict_sanitizer) {
        process.warn(Warning::sanitized_threads,
                     {"a sanitizer starts the program's threads, so each is measured and pinned only from its first "
                      "region or marker"});
        return nullptr;
    }
    const bool of_runtime = module != nullptr && module->is_openmp_runtime;
    const Context* context = nullptr;
    const bool of_program = !of_runtime && !by_mpi;
    if (of_program && process.pauses == 0) {
        context = process.context(site_of_routine(process.registry, start.named_after), nullptr, false);
    }

    const std::lock_guard lock(process.threads_mutex);
    ThreadCreation* creation = process.free_creations != nullptr ? process.free_creations : create<ThreadCreation>();
    if (creation == nullptr) return nullptr;
    process.free_creations = creation->next_free;
    new (creation) ThreadCreation{&process, start, of_program ? ThreadOrigin::user : ThreadOrigin::runtime};
    creation->is_mpi_helper = by_mpi && !of_runtime;
    creation->context = context;
    creation->users = 2;
    if (of_program) {
        ++process.program_threads;
        creation->row_set = process.row_sets.for_user_thread();
        creation->list_entry = has_own_mask ? 0 : next_list_entry(process);
        // While the new thread opens a counter, it briefly holds the lowest free descriptor, which the creator may
        // expect to get next. So the creator waits for it, unless the program makes so many threads that this would
        // slow it down.
        constexpr std::uint32_t first_threads = 256;
        const bool is_early = process.user_threads_created <= first_threads;
        creation->awaited = creation->list_entry != 0 || (is_early && process.plan.perf_available);
    }
    return creation;
}

}  // namespace

Thread* adopt_thread(Process& process) noexcept {
    const SignalsBlocked blocked;
    ++process.program_threads;
    const bool is_main = thread_id() == process.pid;
    std::unique_lock lock(process.threads_mutex);
    RowSet* row_set = is_main ? process.row_sets.for_team_member(0) : process.row_sets.for_user_thread();
    lock.unlock();
    return begin_life(equip_thread(process, is_main ? ThreadOrigin::main : ThreadOrigin::user, row_set), nullptr);
}

ThreadCreation* expect_thread(ThreadStart start, bool has_own_mask) noexcept {
    // `LD_PRELOAD=... mpirun app` is meant for the ranks. The launcher's own threads would add a file and a message.
    if (is_job_launcher(program_invocation_short_name)) return nullptr;
    ThreadCreation* creation = nullptr;
    if (Process* process = is_mpi_helper ? running_process() : nullptr) {
        bookkeep([&] { creation = prepare_creation(*process, start, has_own_mask, true); });
        return creation;
    }
    with_thread([&](Thread& creator) {
        creation = prepare_creation(*creator.process, start, has_own_mask, is_in_mpi_call(creator));
        if (creation != nullptr) creation->creator_unpinned = unpin_for_a_moment();
    });
    return creation;
}

void thread_created(ThreadCreation* creation, bool succeeded) noexcept {
    bookkeep([&] {
        Process& process = *creation->process;
        const Thread* creator = known_thread();
        repin(creation->creator_unpinned);
        if (creator != nullptr && creator->origin == ThreadOrigin::main && creation->origin == ThreadOrigin::user)
            pin_to_entry(process, 0);
        constexpr long patience_ms = 1000;  // The thread may be stopped in a debugger.
        if (succeeded && creation->awaited) futex_wait(creation->placed, 0, patience_ms);
        if (!succeeded) {
            const std::lock_guard lock(process.threads_mutex);
            process.row_sets.release(creation->row_set, false);
            --creation->users;
            if (creation->origin != ThreadOrigin::runtime) --process.program_threads;
        }
        release_creation(*creation);
    });
}

ThreadStart thread_started(ThreadCreation* creation) noexcept {
    const ThreadStart start = creation->start;
    bookkeep([&] {
        const SignalsBlocked blocked;
        const ThreadCost cost(*creation->process);
        is_mpi_helper = creation->is_mpi_helper;
        if (is_mpi_helper) return release_creation(*creation);
        if (creation->list_entry != 0) pin_to_entry(*creation->process, creation->list_entry);
        Thread* thread = equip_thread(*creation->process, creation->origin, creation->row_set);
        if (creation->awaited) {
            creation->placed = 1;
            futex_wake(creation->placed);
        }
        begin_life(thread, creation->context, start.stack_bytes);
        release_creation(*creation);
    });
    return start;
}

bool choose_row_set(Thread& thread, std::uint32_t team_number) noexcept {
    RowSetPool& pool = thread.process->row_sets;
    const std::lock_guard lock(thread.process->threads_mutex);
    pool.release(thread.row_set, true);
    thread.take_rows(team_number != 0 ? pool.for_team_member(team_number) : pool.for_runtime_thread());
    return thread.row_set != nullptr;
}

void close_inherited_counters(Process& parent) noexcept {
    for (Thread* thread = parent.created_threads; thread != nullptr; thread = thread->next_created) {
        close_counters(*thread, false);
    }
    parent.sockets.close();
}

}  // namespace likwid_auto::core
