// The list of loaded objects, also in a forked child.
//
// dl_iterate_phdr takes a lock of the loader's, which fork does not reset. If another thread held it at the fork, it
// stays locked in the child for ever. The list can then never change again, so we read it without the lock.
// The linker sends every dl_iterate_phdr of this library here, those of GCC's unwinder included.
#pragma once

#include <dlfcn.h>

#include "core/base/elf_image.h"
#include "core/base/mutex.h"

namespace likwid_auto::core {

using ImageCallback = int(dl_phdr_info*, std::size_t, void*);

int iterate_images(ImageCallback* callback, void* data) noexcept __asm__("__wrap_dl_iterate_phdr");

/// While this is set, the list looks empty to this thread, and its lock is not taken.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool loader_lock_forbidden = false;

[[nodiscard]] bool try_lock_image_list() noexcept;
void unlock_image_list() noexcept;

/// For a thread that must not wait for the loader, since it may hold a lock of the program's. From glibc 2.35 on,
/// `step` can look an address up without the list. Before that, it sees the list if the lock is free, and else none.
template <typename Step>
void without_waiting_for_loader(Step step) noexcept {
    const bool was_forbidden = loader_lock_forbidden;
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    loader_lock_forbidden = true;
    step();
#else
    const SignalsBlocked blocked;
    const bool is_locked = !was_forbidden && try_lock_image_list();
    loader_lock_forbidden = !is_locked;
    step();
    if (is_locked) unlock_image_list();
#endif
    loader_lock_forbidden = was_forbidden;
}

/// Calls `visit(const ElfImage&)` for everything that is loaded, in load order, until it returns true.
template <typename Visit>
bool any_loaded_image(Visit visit) noexcept {
    const auto call = [](dl_phdr_info* info, std::size_t, void* function) {
        return static_cast<int>((*static_cast<Visit*>(function))(ElfImage(*info)));
    };
    return iterate_images(call, &visit) != 0;
}

}  // namespace likwid_auto::core
