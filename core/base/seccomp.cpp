#include "core/base/seccomp.h"

#include <sys/prctl.h>

#include <array>
#include <span>

#include "core/base/hidden_child.h"
#include "core/base/mutex.h"
#include "core/base/system.h"
#include "core/base/table.h"

namespace likwid_auto::core {
namespace {

/// What is tried in a child. Our other calls are those of the loader and of posix_spawn, or are needed before there can
/// be a child: docs/sandboxes.md lists them.
constexpr auto unusual_calls = std::to_array<long>({SYS_perf_event_open,
                                                    SYS_memfd_create,
                                                    SYS_ftruncate,
                                                    SYS_flock,
                                                    SYS_mremap,
                                                    SYS_madvise,
                                                    SYS_munlock,
                                                    SYS_ioctl,
                                                    SYS_sched_setaffinity,
                                                    SYS_sched_setscheduler,
                                                    SYS_getcpu,
                                                    close_range_call,
                                                    SYS_kill,
                                                    SYS_setsid,
                                                    SYS_setitimer,
                                                    SYS_uname,
                                                    SYS_ppoll,
                                                    SYS_sendto,
                                                    SYS_rt_sigtimedwait,
                                                    SYS_faccessat,
                                                    SYS_capget,
                                                    SYS_renameat2,
                                                    SYS_adjtimex});

/// For each call's number, one more than its place in that list, or 0. Searching the list would add to the instructions
/// that are counted for each region.
constexpr auto unusual_places = [] {
    std::array<std::uint8_t, 512> places{};
    for (std::size_t i = 0; i < unusual_calls.size(); ++i)
        places[static_cast<std::size_t>(unusual_calls[i])] = static_cast<std::uint8_t>(i + 1);
    return places;
}();

/// Threads count their Permits on many cache lines, since a whole team may read its counters at once.
struct alignas(64) Holders {
    std::atomic<int> count{0};
};
constinit std::array<Holders, 64> holders;

constinit std::atomic<int> sandboxes{0};
constinit pthread_once_t probe_once = PTHREAD_ONCE_INIT;
constinit std::atomic<bool> probed{false};
constinit bool filtered_at_probe = false;
constinit std::array<bool, unusual_calls.size()> forbidden{};

struct Trial {
    std::span<const long> calls;
    bool made_undumpable = false;
};

int make_calls(void* argument) {
    auto& trial = *static_cast<Trial*>(argument);
    // We share the application's memory. If a filter kills us, the kernel must not dump it: that writes a core file,
    // and before Linux 5.16 it kills the application too.
    if (kernel_call(SYS_prctl, PR_GET_DUMPABLE, 0) == 1)
        trial.made_undumpable = kernel_call(SYS_prctl, PR_SET_DUMPABLE, 0) == 0;
    constexpr long invalid = -2;  // As an address, a descriptor, a signal or flags, so that the calls do nothing.
    for (const long number : trial.calls) kernel_call(number, invalid, invalid, invalid, invalid);
    return 0;
}

bool child_survives(std::span<const long> calls) noexcept {
    Trial trial{calls};
    const bool survived = run_in_hidden_child(make_calls, &trial, 0) == 0;
    if (trial.made_undumpable) kernel_call(SYS_prctl, PR_SET_DUMPABLE, 1);
    return survived;
}

bool has_filter() noexcept { return kernel_call(SYS_prctl, PR_GET_SECCOMP, 0) > 0; }

void probe() {
    const int application_errno = errno;
    filtered_at_probe = has_filter();
    // Valgrind would report the invalid arguments.
    if (filtered_at_probe && !under_valgrind() && !child_survives(unusual_calls)) {
        for (std::size_t i = 0; i < unusual_calls.size(); ++i) forbidden[i] = !child_survives({&unusual_calls[i], 1});
    }
    errno = application_errno;
    probed = true;
}

/// Kept out of line, so that every other Permit does without its stack frame.
[[gnu::noinline, gnu::cold]] void probe_first() noexcept {
    const SignalsBlocked blocked;
    pthread_once(&probe_once, probe);
}

bool passes_filter(long number) noexcept {
    const std::size_t place = unusual_places[static_cast<std::size_t>(number) % unusual_places.size()];
    if (place == 0) return true;
    if (!probed) {
        probe_first();
    } else if (number == SYS_perf_event_open && !filtered_at_probe && has_filter()) {
        ++sandboxes;  // It was installed without the C library, so no hook has told us.
        return false;
    }
    return !forbidden[place - 1];
}

}  // namespace

Permit::Permit(long number) noexcept : holders_(holders[mix(word(&errno), 0) % holders.size()].count) {
    ++holders_;
    granted_ = sandboxes == 0 && passes_filter(number);
}

void begin_sandbox() noexcept {
    if (sandboxes++ != 0) return;
    // The wait is bounded, since a signal handler may have jumped out of the code that held a Permit.
    int patience_ms = 1000;
    for (const Holders& line : holders) {
        while (line.count > 0 && patience_ms-- > 0) sleep_ms(1);
    }
}

void cancel_sandbox() noexcept { --sandboxes; }

bool is_sandboxed() noexcept { return sandboxes != 0; }

void forget_permits() noexcept {
    for (Holders& line : holders) {
        if (line.count != 0) line.count = 0;  // Reading alone spares most forks a page fault.
    }
}

}  // namespace likwid_auto::core
