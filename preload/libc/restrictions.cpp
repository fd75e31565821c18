// The calls with which a program gives up rights. The stubs of prctl and syscall are in libc_stubs.S.
#include "core/session/restrictions.h"

#include <linux/seccomp.h>
#include <sys/syscall.h>

#include "core/base/export.h"
#include "preload/libc/futex.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

template <typename Original, typename... Arguments>
auto install_filter(Original original, bool strict, Arguments... arguments) {
    strict ? core::before_strict_seccomp() : core::before_seccomp_filter();
    const auto result = original(arguments...);
    if (!strict) core::after_seccomp_filter(result >= 0);
    if (strict && result == 0) core::after_strict_seccomp();
    return result;
}

// Libraries ask whether the kernel has seccomp by making these calls with a null filter or bad flags.

int seccomp_by_prctl(int option, long mode, long filter, long fourth, long fifth) {
    if (mode == SECCOMP_MODE_FILTER && filter == 0) return real::prctl(option, mode, filter, fourth, fifth);
    return install_filter(real::prctl, mode == SECCOMP_MODE_STRICT, option, mode, filter, fourth, fifth);
}

long seccomp_by_syscall(long number, long first, long second, long third, long fourth, long fifth) {
    const bool by_prctl = number == SYS_prctl;
    const auto mode = static_cast<unsigned>(by_prctl ? second : first);
    const bool strict =
        by_prctl ? mode == SECCOMP_MODE_STRICT : mode == SECCOMP_SET_MODE_STRICT && static_cast<int>(second) == 0;
    const bool filter = mode == (by_prctl ? SECCOMP_MODE_FILTER : SECCOMP_SET_MODE_FILTER) && third != 0;
    if (!strict && !filter) return real::syscall(number, first, second, third, fourth, fifth);
    return install_filter(real::syscall, strict, number, first, second, third, fourth, fifth);
}

bool switches_perf_events(int option) {
    return option == PR_TASK_PERF_EVENTS_DISABLE || option == PR_TASK_PERF_EVENTS_ENABLE;
}

/// It serves prctl and syscall alike, whose other arguments the kernel ignores here.
template <auto& original>
long switch_perf_events(long first, long second) {
    const long result = original(static_cast<int>(first), second);
    core::after_switching_perf_events();
    return result;
}

/// Returns whether the call is about seccomp.
bool notice_prctl(int option, int value) {
    if (option == PR_SET_TSC && value == PR_TSC_SIGSEGV) core::before_forbidding_cpu_counter();
    return option == PR_SET_SECCOMP;
}

template <typename Original, typename... Ids>
int change_user(Original original, Ids... ids) {
    core::before_changing_user();
    const int result = original(ids...);
    if (result == 0) core::after_changing_user();
    return result;
}

}  // namespace

extern "C" {

void* route_prctl(int option, int value) {
    if (switches_perf_events(option)) return reinterpret_cast<void*>(switch_perf_events<real::prctl>);
    return notice_prctl(option, value) ? reinterpret_cast<void*>(seccomp_by_prctl) : real::prctl.address();
}

void* route_syscall(long number, int first, int second) {
    if (number == SYS_futex && is_futex_wait(second)) return reinterpret_cast<void*>(wait_in_futex);
    if (number == SYS_prctl && switches_perf_events(first))
        return reinterpret_cast<void*>(switch_perf_events<real::syscall>);
    const bool is_seccomp = number == SYS_seccomp || (number == SYS_prctl && notice_prctl(first, second));
    return is_seccomp ? reinterpret_cast<void*>(seccomp_by_syscall) : real::syscall.address();
}

LIKWID_AUTO_EXPORT int setuid(uid_t user) noexcept { return change_user(real::setuid, user); }

LIKWID_AUTO_EXPORT int setreuid(uid_t actual, uid_t effective) noexcept {
    return change_user(real::setreuid, actual, effective);
}

LIKWID_AUTO_EXPORT int setresuid(uid_t actual, uid_t effective, uid_t saved) noexcept {
    return change_user(real::setresuid, actual, effective, saved);
}

}  // extern "C"

}  // namespace likwid_auto::preload
