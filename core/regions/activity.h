// How a hook says that a thread has begun to wait, or works again.
#pragma once

#include "core/model/activities.h"

namespace likwid_auto::core {

/// Says what the calling thread does from now on, in a team or not, and returns what it did before.
/// A hook around a wait calls it twice, the second time with the result of the first.
/// Work after arrive() is a task that runs in the closing barrier.
Activity switch_activity(Activity next) noexcept;
/// For a runtime that reports each attempt at a lock, but not that one has failed. The time since the last call of the
/// first function counts as `wait` only if the second follows.
void wait_may_begin() noexcept;
void wait_ended(Activity wait) noexcept;

}  // namespace likwid_auto::core
