// Stopping and starting the collection.
#pragma once

#include "core/regions/marker_tag.h"

namespace likwid_auto::core {

/// Both return 0 or a likwid_auto_error.
int stop_collection() noexcept;
int start_collection() noexcept;

/// As bookkeeping, for a measured marker that ends while collection is stopped.
void end_marker_in_pause(Thread& thread, OpenMarker& marker) noexcept;

}  // namespace likwid_auto::core
