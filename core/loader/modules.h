// The executable and libraries that hold the addresses we meet.
// Nothing here takes the loader's main lock, which the primary thread holds while a library's constructor runs.
#pragma once

#include <link.h>

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/loader/loaded_images.h"

namespace likwid_auto::core {

/// Lives for ever. After the library is unloaded it stays, with `loaded` false.
struct Module {
    ElfImage image;
    const char* path = "";  // As the loader knows it; empty for the executable.
    bool is_openmp_runtime = false;
    /// ThreadSanitizer or MemorySanitizer: calling the C library crashes a thread that they have not yet set up.
    bool is_strict_sanitizer = false;
    mutable std::atomic<bool> loaded{true};
    /// It is an OpenMP runtime that tells us of its regions, so the hooks on its entry points must not count them too.
    mutable std::atomic<bool> reports_through_ompt{false};
    mutable std::atomic<void*> hook_data{nullptr};  // The OpenMP hooks keep the module's runtime here.
    mutable std::atomic<void*> mpi_data{nullptr};   // The MPI hooks keep what it calls here.
    const Module* next = nullptr;

    [[nodiscard]] bool holds(const void* address) const noexcept {
        return image.holds(address) && loaded.load(std::memory_order_relaxed);
    }
};

/// Null if no module holds the address, as with generated code.
[[nodiscard]] const Module* find_module(const void* address) noexcept;

/// The same without waiting for the loader's lock, for a thread that may hold one of the program's, such as an
/// allocator's. If built for a glibc before 2.35, it finds no new module while another thread keeps that lock.
[[nodiscard]] const Module* find_module_without_lock(const void* address) noexcept;

/// The module that this code is in.
[[nodiscard]] const Module* own_module() noexcept;

/// Whether it is an OpenMP runtime or this library, so that its code is not the program's. False for null.
[[nodiscard]] inline bool is_runtime_or_ours(const Module* module) noexcept {
    return module != nullptr && (module->is_openmp_runtime || module == own_module());
}

/// To be called after dlclose: another module may now take the same addresses.
void forget_unloaded_modules() noexcept;

}  // namespace likwid_auto::core
