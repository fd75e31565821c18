// The ways in which a signal handler leaves without returning. The stubs are in libc_stubs.S.
#include "core/regions/jumps.h"

#include "preload/libc/real.h"

namespace likwid_auto::preload {

#define JUMP_HOOK(name)                        \
    extern "C" void* route_##name() {          \
        core::leave_interrupted_bookkeeping(); \
        return real::name.address();           \
    }
JUMP_HOOK(longjmp)
JUMP_HOOK(_longjmp)
JUMP_HOOK(siglongjmp)
JUMP_HOOK(__longjmp_chk)
JUMP_HOOK(setcontext)

}  // namespace likwid_auto::preload
