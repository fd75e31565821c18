// From the sampler's table to a profile's samples, whose size is bounded.
#pragma once

#include "tools/collector/symbols/frame_names.h"

namespace likwid_auto::collector {

/// For each of the record's contexts, from 0: itself if it has a region in the profile, or else the nearest such above
/// it.
using KeptContexts = std::vector<std::optional<int>>;

/// The profile must have its gaps and its usage.
[[nodiscard]] profile::Samples build_samples(const SampleSet& set, const FrameNames& names, const RecordCopy& record,
                                             const KeptContexts& kept, const profile::Profile& profile);

/// The innermost parallel region that is or encloses the context; 0 if there is none.
[[nodiscard]] std::uint32_t team_around(const RecordCopy& record, std::uint32_t context);

}  // namespace likwid_auto::collector
