// The list of loaded objects, also in a forked child.
//
// dl_iterate_phdr takes a lock of the loader's, which fork does not reset. If another thread held it at the fork, it
// stays locked in the child for ever. The list can then never change again, so we read it without the lock.
// The linker sends every dl_iterate_phdr of this library here, those of GCC's unwinder included.
#pragma once

#include "core/base/elf_image.h"

namespace likwid_auto::core {

using ImageCallback = int(dl_phdr_info*, std::size_t, void*);

int iterate_images(ImageCallback* callback, void* data) noexcept __asm__("__wrap_dl_iterate_phdr");

/// While this is set, the list looks empty to this thread, and its lock is not taken.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool loader_lock_forbidden = false;

/// Calls `visit(const ElfImage&)` for everything that is loaded, in load order, until it returns true.
template <typename Visit>
bool any_loaded_image(Visit visit) noexcept {
    const auto call = [](dl_phdr_info* info, std::size_t, void* function) {
        return static_cast<int>((*static_cast<Visit*>(function))(ElfImage(*info)));
    };
    return iterate_images(call, &visit) != 0;
}

}  // namespace likwid_auto::core
