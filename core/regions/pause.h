// Stopping and starting the collection.
#pragma once

#include "core/regions/scopes.h"

namespace likwid_auto::core {

/// Both return 0 or a likwid_auto_error.
int stop_collection() noexcept;
int start_collection() noexcept;

/// As bookkeeping, for a measured scope that ends while collection is stopped.
void end_scope_in_pause(Thread& thread, NamedScope& handle) noexcept;

}  // namespace likwid_auto::core
