// Finds the function that a piece of code would have called without us. A process can hold several MPI libraries, and
// stubs of them, so it goes by the calling module.
#pragma once

#include "preload/mpi/library.h"

namespace likwid_auto::preload {

/// One symbol of liblikwid_auto_mpi.so. Its name follows it.
struct MpiStub {
    std::uint16_t number;

    [[nodiscard]] const char* name() const noexcept { return reinterpret_cast<const char*>(this + 1); }
};

enum class Binding : std::uint8_t { c, c_large, fortran };

struct MpiTarget {
    void* address = nullptr;               // Null if nothing defines the function.
    const core::Module* module = nullptr;  // The one that does.
    MpiLibrary* library = nullptr;         // Null for a serial stub, whose calls are not measured.
    std::uint16_t function = 0;            // Its index in core::mpi_functions.
    Binding binding = Binding::c;
    /// The library has no variant for large counts. A program that probes for one sees ours, and gets the plain one.
    bool narrows = false;
};

/// What one module calls, by the stub's number.
using MpiTargets = std::array<std::atomic<const MpiTarget*>, 1024>;

[[gnu::tls_model("initial-exec")]] inline constinit thread_local const core::Module* last_mpi_caller = nullptr;

[[nodiscard]] MpiTarget find_target(const MpiStub& stub, const void* caller) noexcept;

[[nodiscard]] inline MpiTarget target_for(const MpiStub& stub, const void* caller) noexcept {
    const core::Module* module = last_mpi_caller;
    if (module != nullptr && module->holds(caller) && stub.number < std::tuple_size_v<MpiTargets>) [[likely]] {
        const auto& targets = *static_cast<const MpiTargets*>(module->mpi_data.load(std::memory_order_acquire));
        const MpiTarget* target = targets[stub.number].load(std::memory_order_acquire);
        if (target != nullptr && target->module->loaded.load(std::memory_order_relaxed)) [[likely]]
            return *target;
    }
    return find_target(stub, caller);
}

}  // namespace likwid_auto::preload
