// LIKWID's GPU marker calls. The first one loads the CUDA plug-in, which does the measuring.
#pragma once

#include <string_view>

#include "core/record/gpu_plugin.h"

namespace likwid_auto::core {

/// These return 0, -ENODEV where GPUs cannot be measured, or -EFAULT for a bad tag or a call out of order.
int register_gpu_marker(std::string_view tag) noexcept;
int start_gpu_marker(std::string_view tag) noexcept;
int stop_gpu_marker(std::string_view tag) noexcept;
int reset_gpu_marker(std::string_view tag) noexcept;
/// May also return the error of writing, negated.
int write_gpu_marker_file(std::string_view path) noexcept;

/// Gives zeros for an unknown tag.
void read_gpu_marker(std::string_view tag, const GpuReading& reading) noexcept;

void init_gpu_markers() noexcept;
void next_gpu_marker_group() noexcept;
void close_gpu_markers() noexcept;

/// Whether this start routine is in one of NVIDIA's libraries, in a process where we use CUPTI. Some such threads exist
/// only because we do, so none of them is a region or takes an entry of the pin list.
[[nodiscard]] bool is_gpu_helper(const void* routine) noexcept;

}  // namespace likwid_auto::core
