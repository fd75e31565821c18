#include "core/regions/pinning.h"

#include <mutex>

#include "core/link/messages.h"
#include "core/loader/loaded_images.h"
#include "core/state/thread.h"

namespace likwid_auto::core {
namespace {

constinit CpuMask whole_list;
constinit std::atomic<const Process*> whole_list_owner{nullptr};

CpuMask mask_of(int place) noexcept {
    return place == on_whole_list ? whole_list : CpuMask::only(static_cast<std::size_t>(place));
}

/// Whether any setting could ask for pinning. This is far cheaper than starting the collector to find out.
bool pinning_may_be_wanted() noexcept {
    if (std::getenv("LIKWID_THREADS") != nullptr || std::getenv("LIKWID_AUTO_THREADS") != nullptr ||
        std::getenv("LIKWID_AUTO_CONFIG") != nullptr) {
        return true;
    }
    const int directory = raw_open(startup().directory.data(), O_PATH);
    const bool has_settings_file =
        directory >= 0 && system_call(SYS_faccessat, directory, "likwid-auto.yaml", F_OK) == 0;
    if (directory >= 0) raw_close(directory);
    return has_settings_file;
}

}  // namespace

bool is_pinned_by_us() noexcept { return pinned_to >= 0 || pinned_to == on_whole_list; }

Runtimes loaded_runtimes() noexcept {
    Runtimes runtimes;
    any_loaded_image([&](const ElfImage& image) {
        // LLVM's runtime has GCC's entry points too, and we have both but not this function.
        if (image.find_definition("omp_get_proc_bind") != nullptr)
            (image.find_definition("__kmpc_fork_call") != nullptr ? runtimes.llvm : runtimes.gnu) = true;
        return false;
    });
    return runtimes;
}

std::uint32_t default_team_size() noexcept {
    std::uint32_t size = 0;
    bookkeep([&] {
        const Thread* thread = known_thread();
        if (thread == nullptr && pinning_may_be_wanted()) thread = attach_thread();
        if (thread != nullptr) size = thread->process->plan.default_team_size;
    });
    return size;
}

void pin_to_cpu(Process& process, int cpu) noexcept {
    if (pinned_to == pinned_by_application) return;
    pinned_to = cpu;
    if (mask_of(cpu).apply_to_this_thread()) return;
    if (is_sandboxed()) return process.report_sandbox();
    TextBuffer<16> number;
    process.warn(Warning::pinning_failed,
                 {"a thread could not be pinned to CPU ", (number << cpu).view(), " (", describe_error(errno),
                  errno == EPERM ? "), because a seccomp filter or security module may forbid it"
                                 : "); has the job's cpuset changed?"});
}

void pin_to_whole_list(Process& process) noexcept {
    if (process.plan.cpu_count == 0 || pinned_to == on_whole_list) return;
    if (whole_list_owner != &process) {
        const std::lock_guard lock(process.threads_mutex);
        for (std::size_t i = 0; i < process.plan.cpu_count; ++i) whole_list.add(process.plan.cpus[i]);
        whole_list_owner = &process;
    }
    pin_to_cpu(process, on_whole_list);
}

bool pin_for_application(int cpu) noexcept {
    if (cpu < 0 || !mask_of(cpu).apply_to_this_thread()) return false;
    pinned_to = pinned_by_application;
    return true;
}

bool unpin_for_a_moment() noexcept {
    if (!is_pinned_by_us()) return false;
    // A mask that the application has set since is its own choice, and is inherited as it would be without us.
    const int application_errno = errno;
    const bool unpinned = CpuMask::of_this_thread() == mask_of(pinned_to) && startup().allowed.apply_to_this_thread();
    errno = application_errno;
    return unpinned;
}

void repin(bool was_unpinned) noexcept {
    if (!was_unpinned || !is_pinned_by_us()) return;
    const int application_errno = errno;
    mask_of(pinned_to).apply_to_this_thread();
    errno = application_errno;
}

void unpin() noexcept {
    if (unpin_for_a_moment()) pinned_to = not_pinned;
}

}  // namespace likwid_auto::core
