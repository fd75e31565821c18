// The program gives up rights that we, or its collector, would otherwise go on using.
#pragma once

namespace likwid_auto::core {

/// Around the system call that installs a seccomp filter. See core/base/seccomp.h for what we do without afterwards.
void before_seccomp_filter() noexcept;
void after_seccomp_filter(bool installed) noexcept;
/// The calling thread has entered seccomp's strict mode, where it may not even read the time. It is measured no more.
void after_strict_seccomp() noexcept;

/// Around setuid and its like. The collector writes only where the program may.
void before_changing_user() noexcept;
void after_changing_user() noexcept;

/// Before prctl(PR_SET_TSC, PR_TSC_SIGSEGV).
void before_forbidding_cpu_counter() noexcept;

}  // namespace likwid_auto::core
