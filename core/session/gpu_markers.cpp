#include "core/session/gpu_markers.h"

#include <dlfcn.h>

#include <mutex>

#include "core/link/installation.h"
#include "core/link/messages.h"
#include "core/loader/modules.h"
#include "core/markers/markers.h"
#include "core/regions/pinning.h"
#include "core/regions/scopes.h"
#include "core/session/results.h"

namespace likwid_auto::core {
namespace {

constinit std::atomic<bool> gpu_plugin_loaded{false};  // A forked child inherits it.

/// NVIDIA's libraries reach cancellation points, and our frames cannot be unwound.
class CancellationHeld {
public:
    CancellationHeld() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
    ~CancellationHeld() { pthread_setcancelstate(before_, nullptr); }
    CancellationHeld(const CancellationHeld&) = delete;
    CancellationHeld& operator=(const CancellationHeld&) = delete;

private:
    int before_ = PTHREAD_CANCEL_ENABLE;
};

void warn_of_gpus(std::string_view text) noexcept {
    if (Process* process = running_process()) process->tell({text});
}

GpuPlugin* load_gpu_plugin(Process& process) noexcept {
    const auto refuse = [&](std::string_view cause, std::string_view remedy = {}) -> GpuPlugin* {
        process.tell({gpus_unmeasured, cause, remedy});
        return nullptr;
    };
    if (gpu_plugin_loaded)
        return refuse("this process was forked after a GPU marker, and CUDA does not survive a fork");
    if (is_sandboxed()) return refuse("the program has installed a seccomp filter");
    if (!process.collector.answers()) return refuse("they need the collector, which is not running");
    auto* path = create<PathBuffer>();
    if (path == nullptr) return refuse("there is no memory");
    append_installed_path(*path, "likwid-auto/cuda.so");
    if (access(path->c_str(), F_OK) != 0)
        return refuse("the CUDA plug-in is not installed", "; build likwid-auto where CMake finds the CUDA toolkit");
    void* library = dlopen(path->c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return refuse("the CUDA plug-in did not load: ", dlerror());
    const auto* layout = static_cast<const std::uint64_t*>(dlsym(library, "likwid_auto_gpu_layout"));
    const auto open = reinterpret_cast<decltype(&likwid_auto_open_gpus)>(dlsym(library, "likwid_auto_open_gpus"));
    if (layout == nullptr || open == nullptr || *layout != gpu_plugin_layout)
        return refuse("the CUDA plug-in is from another build", "; install likwid-auto again");
    gpu_plugin_loaded = true;
    return open({&process.record, warn_of_gpus});
}

[[gnu::noinline]] void open_gpus(Process& process) noexcept {
    const std::lock_guard lock(process.gpu_mutex);
    if (process.gpus_tried) return;
    // The threads that start here must not be confined to this one's CPU.
    const bool unpinned = unpin_for_a_moment();
    process.gpus = load_gpu_plugin(process);
    repin(unpinned);
    // The entry tells the collector that there is something to write, if only the note of a failure.
    if (process.gpus == nullptr) process.record.append(EntryType::gpu_text, GpuTextEntry{.role = GpuText::file});
    process.gpus_tried = true;
    process.collector.wake();
}

/// Runs `step(Process&, GpuPlugin&)` as bookkeeping, and returns its result.
template <typename Step>
int with_gpus(Step&& step) noexcept {
    int result = marker_error;
    with_thread([&](Thread& thread) {
        const CancellationHeld held;
        const SignalsBlocked blocked;  // The plug-in has locks of its own.
        Process& process = *thread.process;
        if (!process.gpus_tried) [[unlikely]]
            open_gpus(process);
        result = process.gpus == nullptr ? -ENODEV : step(process, *process.gpus);
    });
    return result;
}

template <typename Step>
int with_gpu_tag(std::string_view tag, Step&& step) noexcept {
    return with_gpus([&](Process& process, GpuPlugin& gpus) {
        return is_usable_tag(process, tag) && step(process, gpus) ? 0 : marker_error;
    });
}

}  // namespace

int register_gpu_marker(std::string_view tag) noexcept {
    return with_gpu_tag(tag, [&](Process&, GpuPlugin& gpus) { return gpus.add(tag); });
}

int start_gpu_marker(std::string_view tag) noexcept {
    return with_gpu_tag(tag, [&](Process& process, GpuPlugin& gpus) { return gpus.start(tag, process.pauses != 0); });
}

int stop_gpu_marker(std::string_view tag) noexcept {
    return with_gpu_tag(tag, [&](Process&, GpuPlugin& gpus) { return gpus.stop(tag); });
}

int reset_gpu_marker(std::string_view tag) noexcept {
    return with_gpu_tag(tag, [&](Process&, GpuPlugin& gpus) { return gpus.reset(tag); });
}

int write_gpu_marker_file(std::string_view path) noexcept {
    return with_gpus([&](Process& process, GpuPlugin& gpus) {
        if (path.data() == nullptr) return marker_error;
        gpus.settle();
        return write_snapshot(process, path, true);
    });
}

void read_gpu_marker(std::string_view tag, const GpuReading& reading) noexcept {
    if (with_gpu_tag(tag, [&](Process&, GpuPlugin& gpus) { return gpus.read(tag, reading); }) == 0) return;
    for (int* count : {reading.device_count, reading.event_count, reading.calls}) {
        if (count != nullptr) *count = 0;
    }
    if (reading.seconds != nullptr) *reading.seconds = 0;
}

void init_gpu_markers() noexcept {
    with_gpus([](Process&, GpuPlugin&) { return 0; });
}

void next_gpu_marker_group() noexcept {
    with_gpus([](Process&, GpuPlugin& gpus) {
        gpus.next_group();
        return 0;
    });
}

void close_gpu_markers() noexcept {
    with_gpus([](Process& process, GpuPlugin& gpus) {
        gpus.settle();
        return write_files(process, Stage::running);
    });
}

bool is_gpu_helper(const void* routine) noexcept {
    if (!gpu_plugin_loaded) return false;
    const Module* module = nullptr;
    bookkeep([&] { module = find_module(routine); });
    const std::string_view name = module == nullptr ? "" : base_name(module->path);
    return name.starts_with("libcupti.so") || name.starts_with("libcuda.so") || name.starts_with("libnvidia-ml.so");
}

}  // namespace likwid_auto::core
