// The interface between the preloaded library and its CUDA plug-in. Both must be from one build.
#pragma once

#include <string_view>

#include "core/record/record_writer.h"

namespace likwid_auto::core {

inline constexpr std::string_view gpus_unmeasured = "GPU markers are not measured: ";

struct GpuHost {
    RecordWriter* record = nullptr;
    /// Prints a message, and keeps it for the profile.
    void (*warn)(std::string_view message) noexcept = nullptr;
};

/// The arguments of LIKWID's Get call. Any may be null. The two counts give the arrays' sizes on entry, and how much
/// was filled on return.
struct GpuReading {
    int* device_count = nullptr;
    int* event_count = nullptr;
    double** events = nullptr;  // By device, then by event.
    double* seconds = nullptr;
    int* calls = nullptr;
};

/// Those that return a bool give false for a call out of order, or for want of room.
class GpuPlugin {
public:
    virtual bool add(std::string_view tag) noexcept = 0;
    virtual bool start(std::string_view tag, bool paused) noexcept = 0;
    virtual bool stop(std::string_view tag) noexcept = 0;
    virtual bool reset(std::string_view tag) noexcept = 0;
    virtual void next_group() noexcept = 0;
    /// read() and settle() wait for the devices to finish. settle() then brings the record up to date.
    virtual bool read(std::string_view tag, const GpuReading& reading) noexcept = 0;
    virtual void settle() noexcept = 0;
    /// The process is exiting: fetches the last records, as the plug-in's exit handler does.
    virtual void finish() noexcept = 0;

protected:
    ~GpuPlugin() = default;  // It lasts as long as the process.
};

inline constexpr std::uint64_t gpu_plugin_layout = Header::this_layout + sizeof(RecordWriter) + sizeof(GpuRow);

}  // namespace likwid_auto::core

/// The plug-in's entry. It returns null, after one warning, if GPUs cannot be measured.
extern "C" likwid_auto::core::GpuPlugin* likwid_auto_open_gpus(likwid_auto::core::GpuHost host) noexcept;
/// Holds the plug-in's gpu_plugin_layout.
extern "C" const std::uint64_t likwid_auto_gpu_layout;
