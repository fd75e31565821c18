// Finds the OpenMP runtime that a piece of code would have called without us. A process can hold several, and the
// wrong one gives wrong results without any error.
#pragma once

#include <array>

#include "core/loader/modules.h"
#include "ompt/tool.h"
#include "preload/openmp/entries.h"

namespace likwid_auto::preload {

/// The ident_t of LLVM's runtime.
struct SourceLocation {
    std::int32_t reserved;
    std::int32_t flags;
    std::array<std::int32_t, 2> more_reserved;
    const char* text;
};

class Runtime {
public:
    /// With no module: stands for whatever defines each function, such as a library of serial stubs.
    constexpr Runtime() = default;
    explicit Runtime(const core::Module& module) noexcept;

    /// Null if nothing defines it. A program may call it anyway, as our hook makes a weak reference look resolved.
    template <typename Signature>
    [[nodiscard]] Signature* function(Entry entry) const noexcept {
        void* address = entries_[static_cast<std::size_t>(entry)];
        return reinterpret_cast<Signature*>(address != nullptr ? address : find_anywhere(entry));
    }

    [[nodiscard]] const core::Module* module() const noexcept { return module_; }
    /// Whether it is the hooks' job to measure it. Known for sure after prepare().
    [[nodiscard]] bool needs_hooks() const noexcept {
        return module_ != nullptr && !module_->reports_through_ompt.load(std::memory_order_relaxed);
    }

    /// Before a thread first asks for a team or its size: starts the runtime, and gives it the pin list's length.
    void prepare() const noexcept {
        if ((prepared_runtimes & bit_) != bit_) [[unlikely]]
            prepare_first_time();
    }

    /// What `schedule(runtime)` stands for on the calling thread.
    [[nodiscard]] core::Schedule chosen_schedule() const noexcept;

    /// Tells the core that the calling thread has begun its part of a team of this runtime.
    inline void enter_team(const core::Fork& fork) const noexcept;

private:
    [[nodiscard]] static void* find_anywhere(Entry entry) noexcept;
    void prepare_first_time() const noexcept;

    [[gnu::tls_model("initial-exec")]] static inline constinit thread_local std::uint64_t prepared_runtimes = 0;

    const core::Module* module_ = nullptr;
    std::uint64_t bit_ = 0;
    std::array<void*, static_cast<std::size_t>(Entry::count)> entries_{};
};

/// The runtime of the team that this thread is in, or last was in. It is the only clue after a tail call, whose return
/// address is not in the calling module.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local const Runtime* team_runtime = nullptr;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local const core::Module* last_calling_module = nullptr;

void Runtime::enter_team(const core::Fork& fork) const noexcept {
    team_runtime = this;
    core::enter_team(fork, static_cast<std::uint32_t>(function<int()>(Entry::omp_get_thread_num)()),
                     static_cast<std::uint32_t>(function<int()>(Entry::omp_get_num_threads)()));
}

[[nodiscard]] const Runtime& find_runtime(const void* code) noexcept;

/// `code` is an outlined function, or failing that a return address.
[[nodiscard, gnu::always_inline]] inline const Runtime& runtime_for(const void* code) noexcept {
    const core::Module* module = last_calling_module;
    if (module == nullptr || !module->holds(code)) [[unlikely]]
        return find_runtime(code);
    return *static_cast<const Runtime*>(module->hook_data.load(std::memory_order_acquire));
}

}  // namespace likwid_auto::preload
