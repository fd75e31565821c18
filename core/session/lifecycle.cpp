#include "core/session/lifecycle.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <mutex>

#include "core/base/process_status.h"
#include "core/counters/scheduler.h"
#include "core/link/collector_spawn.h"
#include "core/link/messages.h"
#include "core/link/startup.h"
#include "core/markers/markers.h"
#include "core/record/flag.h"
#include "core/record/launcher_protocol.h"
#include "core/regions/pinning.h"
#include "core/regions/thread_life.h"
#include "core/session/early_samples.h"
#include "core/session/endings.h"
#include "core/session/rescue.h"

namespace likwid_auto::core {
namespace {

constinit Mutex start_mutex;
constinit std::atomic<bool> start_failed{false};
constinit pthread_once_t handlers_installed = PTHREAD_ONCE_INIT;
constinit Process* last_process = nullptr;  // Survives a fork, so that the child can close the parent's descriptors.
constinit bool is_forked = false;
constinit std::atomic<pid_t> own_pid{0};  // The process that this state belongs to.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool fork_pending = false;

bool is_launcher_command() noexcept {
    const char* pid = std::getenv(run_pid_variable);
    TextBuffer<16> own;
    return pid != nullptr && (own << getpid()).view() == pid;
}

bool strict_in_environment() noexcept {
    const char* value = std::getenv("LIKWID_AUTO_STRICT");
    return value != nullptr && parse_flag(value).value_or(false);
}

/// Lets go of the parent's state, without taking any of its locks.
void enter_child() noexcept {
    const int application_errno = errno;
    fork_pending = false;
    is_forked = true;
    own_pid = getpid();
    process_location.load()->store(nullptr);
    new (&start_mutex) Mutex();
    start_failed = false;
    forget_permits();
    unpin();
    release_stderr();
    restart_after_fork(last_process == nullptr ? 0 : last_process->run);
    if (last_process != nullptr) close_inherited_counters(*last_process);
    last_process = nullptr;
    this_thread = thinned_thread = nullptr;
    errno = application_errno;
}

void install_handlers() {
    own_pid = getpid();
    // Registered before the C library registers the loader's clean-up, and so run after every destructor.
    on_exit([](int, void*) { exit_ends(); }, nullptr);
    const auto before_fork = [] {
        note_whether_reaper();
        fork_pending = true;
    };
    const auto in_parent = [] { fork_pending = false; };
    const auto in_child = [] {
        if (fork_pending) enter_child();
    };
    pthread_atfork(before_fork, in_parent, in_child);
}

bool prepare_process_location() noexcept {
    if (process_location != &no_process) return true;
    const auto bytes = static_cast<std::size_t>(getpagesize());
    void* page = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return false;
    system_call(SYS_madvise, page, bytes, MADV_WIPEONFORK);
    process_location = new (page) std::atomic<Process*>(nullptr);
    return true;
}

/// Loads the pages of our own code now, so that no region counts their page faults.
void populate_own_image() noexcept {
    const Module* self = own_module();
    if (self == nullptr) return;
    for (const auto& segment : self->image.segments()) {
        if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
        populate(reinterpret_cast<const void*>(self->image.bias() + segment.p_vaddr), segment.p_memsz, false);
    }
}

void describe_process(Process& process) noexcept {
    ProcessInfo& info = process.record.header().info;
    info.pid = process.pid;
    info.pid_in_proc = pid_in_proc();
    info.ticks_from_cpu = ticks_from_cpu;
    info.launcher_command = process.launcher_command;
    info.runtimes = loaded_runtimes();
    info.start_ns = startup().ns;
    info.cpu_before_ns = startup().usage.cpu_ns;
    info.run = startup().run;
    info.anchor = process.anchor;
    process.record.header().concurrency.start(process.anchor.ticks);
    info.allowed = startup().allowed;
    info.directory = startup().directory;
    raw_readlink("/proc/self/exe", info.executable);
}

/// Gets a record and a plan, with the collector if it starts and without if not.
bool make_record_and_plan(Process& process) noexcept {
    const int record_fd = process.record.map_shared();
    if (record_fd < 0 && !process.record.map_private()) return false;
    describe_process(process);
    Mailbox& mailbox = process.record.header().mailbox;
    const int error = record_fd < 0 ? -record_fd : process.collector.start(record_fd, mailbox);
    process.record.keep_from_children();
    if (error != 0) {
        plan_without_collector(process, error);
        return true;
    }
    if (mailbox.refuse_to_run) {
        if (mute_messages(false)) print_lines(mailbox.message.data());
        _exit(2);
    }
    process.plan = process.record.plan();
    process.run = mailbox.run;
    process.quiet = mailbox.quiet;
    return true;
}

/// The least time that `step` takes, in ticks.
std::uint64_t cost_of(auto step) noexcept {
    constexpr std::uint64_t steps = 16;
    std::uint64_t least = UINT64_MAX;
    for (int round = 0; round < 4; ++round) {
        const std::uint64_t before = ticks();
        for (std::uint64_t i = 0; i < steps; ++i) step();
        least = std::min(least, elapsed(before, ticks()));
    }
    return least / steps;
}

/// For the governors, and for the profile's estimate of our overhead. A hook, its look-ups, the log and the activity
/// clock take about as long as a meter does. `scripts/bench` holds that estimate against the real slowdown.
Costs measure_costs() noexcept {
    Instruments instruments;
    Meter meter;
    ThreadRow row;
    const std::uint64_t change = cost_of([&] {
        meter.start(instruments, 0, 0);
        meter.lap(instruments, Activity::work);
        meter.commit(row, 1);
    });
    return {.change = change, .counted_change = change / 6};
}

void begin_measuring(Process& process) noexcept {
    process.ticks_per_microsecond = static_cast<std::uint64_t>(1000 / process.anchor.ns_per_tick()) + 1;
    process.costs = measure_costs();
    process.record.header().change_cost.set(process.costs.change);
    process.markers_may_be_skipped = process.plan.has_filters && program_leaves_results_to_us();
    process.may_thin = !process.plan.exact && !process.plan.tracing;
    process.pauses = process.plan.start_paused ? 1 : 0;
    if (process.plan.start_paused) process.record.header().pauses.begin(startup().ns);
    process.markers_rotate =
        process.plan.markers_may_rotate && process.plan.group_count > 1 && program_leaves_groups_to_us();
    process.program = process.context(process.registry.code_site({.kind = RegionKind::program}), nullptr, false);
    if (const int error = process.sockets.open(process.plan)) {
        process.warn(Warning::counters_lost,
                     {"a socket-wide event did not open (", describe_error(error), ") and is n/a"});
    }
    for (std::uint8_t group = 0; process.program != nullptr && group < process.plan.group_count; ++group) {
        if (process.sockets.count(group) == 0) continue;
        SocketMeter* meter = SocketMeter::make(process.sockets, process.record, process.program->number, group);
        if (meter != nullptr) meter->start();
        process.program_sockets[group] = meter;
    }
}

Process* make_process() noexcept {
    constexpr rlim_t least_address_space = rlim_t{16} << 20;  // Below it, what we map may be what the program lacks.
    if (resource_limit(RLIMIT_AS).rlim_cur < least_address_space) return nullptr;
    const ThreadUsage usage = ThreadUsage::now();
    const bool started_on_this_thread = startup().thread == thread_id();
    auto* process = prepare_process_location() ? create<Process>() : nullptr;
    if (process == nullptr) return nullptr;

    choose_tick_source();
    forget_unloaded_modules();  // The parent may have forked in the middle of a dlclose.
    process->anchor = ClockAnchor::now();
    process->pid = getpid();
    process->launcher_command = is_launcher_command();
    if (started_on_this_thread) {
        process->main_usage = usage.since(startup().usage);
        if (std::uint64_t ns = 0; read_preempted_ns(startup().thread, ns))
            process->main_preempted_ns = elapsed(startup().preempted_ns, ns);
    }
    keep_stderr(false);
    // For an exit that no hook sees: one from inside the C library, or any if we were linked after it. This handler
    // runs before all that are registered by now. A forked child may have inherited the lock that registering takes.
    if (!is_forked) on_exit([](int, void*) { exit_begins(); }, nullptr);
    populate_own_image();
    (void)find_module(reinterpret_cast<const void*>(getauxval(AT_PHDR)));  // See find_module_without_lock().
    if (!make_record_and_plan(*process)) return nullptr;
    hand_over_early_samples(*process);
    begin_measuring(*process);
    return process;
}

/// The running process's state, made on the first call. Null if there is no memory for it.
Process* start_process() noexcept {
    if (Process* process = running_process()) return process;
    if (start_failed && is_sandboxed()) return nullptr;
    pthread_once(&handlers_installed, install_handlers);
    // Our fork handler has not run in a child of a raw clone, nor while a library's earlier handler starts a thread.
    if (own_pid != getpid()) enter_child();
    const std::lock_guard lock(start_mutex);
    if (running_process() != nullptr || start_failed) return running_process();
    last_process = is_sandboxed() ? nullptr : make_process();
    start_failed = last_process == nullptr;
    if (start_failed) {
        print_message(compose({"there is no memory to measure with (see ulimit -v); the program runs unmeasured"}));
    } else {
        process_location.load()->store(last_process, std::memory_order_release);
    }
    return last_process;
}

}  // namespace

void library_loaded() noexcept {
    bookkeep([] {
        (void)startup();
        pthread_once(&handlers_installed, install_handlers);
        const bool starts_at_once = is_launcher_command() || strict_in_environment();
        // Another library's constructor may have started a thread, and with it the measuring.
        if (starts_at_once && known_thread() == nullptr) (void)attach_thread();
        if (running_process() == nullptr) begin_early_samples();
    });
}

Thread* attach_thread() noexcept {
    Process* process = start_process();
    if (process == nullptr) return nullptr;
    Thread* thread = adopt_thread(*process);
    Tally& start_up = process->record.header().start_up;
    if (start_up.get() == 0) start_up.set(elapsed(process->anchor.ticks, ticks()));
    return thread;
}

Process* unfinished_process() noexcept {
    Process* process = running_process();
    return process == nullptr || process->finished || process->pid != getpid() ? nullptr : process;
}

bool may_be_vfork_child() noexcept {
    const bool wiped_by_fork = process_location != &no_process && running_process() == nullptr;
    return own_pid != 0 && own_pid != getpid() && !wiped_by_fork;
}

}  // namespace likwid_auto::core
