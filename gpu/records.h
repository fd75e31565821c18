// Converts CUPTI's activity records into Work values.
#pragma once

#include <array>
#include <optional>

#include "gpu/nvidia.h"
#include "gpu/tally.h"

namespace likwid_auto::gpu {

/// The kinds of activity that we trace. CUPTI_ACTIVITY_KIND_KERNEL is avoided, since it serialises kernels.
inline constexpr std::array traced_kinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                            CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

/// Empty for a record of no interest, such as a copy from host to host.
[[nodiscard]] std::optional<Work> work_of(const CUpti_Activity& record);

}  // namespace likwid_auto::gpu
