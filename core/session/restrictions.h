// The program gives up rights that we, or its collector, would otherwise go on using.
#pragma once

namespace likwid_auto::core {

/// Around the system call that installs a seccomp filter. See core/base/seccomp.h for what we do without afterwards.
void before_seccomp_filter() noexcept;
void after_seccomp_filter(bool installed) noexcept;
/// In seccomp's strict mode a thread may not even read the time, so it is measured no more. Call the second on success.
void before_strict_seccomp() noexcept;
void after_strict_seccomp() noexcept;

/// Around setuid and its like. The collector writes only where the program may.
void before_changing_user() noexcept;
void after_changing_user() noexcept;

/// After prctl(PR_TASK_PERF_EVENTS_DISABLE) or _ENABLE. The program means its own events, and the kernel takes ours
/// too.
void after_switching_perf_events() noexcept;

/// Before prctl(PR_SET_TSC, PR_TSC_SIGSEGV).
void before_forbidding_cpu_counter() noexcept;

}  // namespace likwid_auto::core
