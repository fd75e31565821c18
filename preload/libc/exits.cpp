// The end of the process: a return from main, exit and _exit.
#include "core/base/export.h"
#include "core/session/endings.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

constinit real::Main* program_main = nullptr;

/// The C library calls exit directly when main returns, which no hook would see.
int run_main(int count, char** arguments, char** environment) {
    const int status = program_main(count, arguments, environment);
    core::exit_begins();
    return status;
}

}  // namespace

extern "C" {

LIKWID_AUTO_EXPORT int __libc_start_main(real::Main* main, int count, char** arguments, void* init, void* fini,
                                         void* loader_fini, void* stack_end) {
    program_main = main;
    return real::__libc_start_main(run_main, count, arguments, init, fini, loader_fini, stack_end);
}

LIKWID_AUTO_EXPORT void exit(int status) noexcept {
    core::exit_begins();
    real::exit(status);
    __builtin_unreachable();
}

LIKWID_AUTO_EXPORT void _exit(int status) {
    core::before_quitting();
    real::_exit(status);
    __builtin_unreachable();
}

LIKWID_AUTO_EXPORT void _Exit(int status) noexcept { _exit(status); }

}  // extern "C"

}  // namespace likwid_auto::preload
