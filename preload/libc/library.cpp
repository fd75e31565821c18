// Loading and unloading: our own, and other libraries'.
#include "core/base/export.h"
#include "core/base/guard.h"
#include "core/loader/modules.h"
#include "core/session/lifecycle.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

[[gnu::constructor]] void on_load() {
    real::find_all();
    core::library_loaded();
}

}  // namespace

/// GCC's AddressSanitizer refuses to start behind a preloaded library, which might replace malloc. We do not.
extern "C" LIKWID_AUTO_EXPORT const char* __asan_default_options() { return "verify_asan_link_order=0"; }

extern "C" LIKWID_AUTO_EXPORT int dlclose(void* handle) noexcept {
    const int result = real::dlclose(handle);
    core::bookkeep(core::forget_unloaded_modules);
    return result;
}

}  // namespace likwid_auto::preload
