// Only explicit tasks' data may be written. At the closing barrier libomp copies an implicit task's data to the place
// that it lends to a wait for dependences, and that wait aborts the program unless it finds zero there.
#include "ompt/tasks.h"

#include <cstdint>
#include <utility>

#include "core/regions/activity.h"

namespace likwid_auto::ompt {
namespace {

using core::Activity;

// A wait for dependences is reported as a task that never runs. Older headers have no names for these.
constexpr int dependence_wait = 0x10;
constexpr int dependence_wait_ended = 8;
/// Every version of libomp gives such a wait these flags. A real task with them runs at once, as part of its creator's
/// work, so neither kind is tracked.
constexpr int inline_flags = ompt_task_undeferred | ompt_task_mergeable;

// An explicit task's data is `ready`, or while it runs, the address of the displaced task's data plus its Activity.
constexpr std::uint64_t ready = 1;
constexpr std::uint64_t activity_bits = alignof(ompt_data_t) - 1;
static_assert(core::activities.size() <= activity_bits + 1, "an Activity must fit the low bits of an address");

std::uint64_t address_of(const ompt_data_t* task) { return reinterpret_cast<std::uintptr_t>(task); }

}  // namespace

void on_task_create(ompt_data_t*, const ompt_frame_t*, ompt_data_t* task, int flags, int, const void*) {
    if ((flags & dependence_wait) != 0) {
        core::switch_activity(Activity::barrier);
    } else if ((flags & ompt_task_explicit) != 0 && (flags & inline_flags) != inline_flags) {
        task->value = ready;
    }
}

/// An untied task runs in several pieces, and a cancelled one ends without having begun.
void on_task_schedule(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
    if (static_cast<int>(status) == dependence_wait_ended) core::switch_activity(Activity::work);
    if (prior == nullptr || next == nullptr) return;
    if ((prior->value & ~activity_bits) == address_of(next)) {
        core::switch_activity(static_cast<Activity>(std::exchange(prior->value, ready) & activity_bits));
    } else if (next->value == ready && (status == ompt_task_switch || status == ompt_task_yield)) {
        next->value = address_of(prior) | static_cast<std::uint64_t>(core::switch_activity(Activity::work));
    }
}

}  // namespace likwid_auto::ompt
