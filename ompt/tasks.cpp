// Only explicit tasks' data may be written. At the closing barrier libomp copies an implicit task's data to the place
// that it lends to a wait for dependences, and that wait aborts the program unless it finds zero there.
#include "ompt/tasks.h"

#include <cstdint>
#include <utility>

#include "core/base/address_numbers.h"
#include "ompt/tool.h"

namespace likwid_auto::ompt {
namespace {

using core::Activity;

constexpr int program_tasks = ompt_task_explicit | ompt_task_target;
// A wait for dependences is reported as a task that never runs. Older headers have no names for these.
constexpr int dependence_wait = 0x10;
constexpr int dependence_wait_ended = 8;
/// Every version of libomp gives such a wait these flags. A real task with them runs at once, as part of its creator's
/// work, so neither kind is tracked.
constexpr int inline_flags = ompt_task_undeferred | ompt_task_mergeable;

// An explicit task's data has the number of its construct in the top 16 bits. Below that is `ready`, or while it runs,
// the address of the displaced task's data plus its Activity.
constexpr std::uint64_t ready = 1;
constexpr std::uint64_t activity_bits = alignof(ompt_data_t) - 1;
constexpr std::uint64_t state_bits = (std::uint64_t{1} << 48) - 1;
static_assert(core::activities.size() <= activity_bits + 1, "an Activity must fit the low bits of an address");

constexpr std::size_t most_constructs = 1024;
constexpr std::uint64_t is_numbered = std::uint64_t{1} << 63;
constexpr std::uint64_t is_function = std::uint64_t{1} << 62;
constinit core::AddressNumbers<most_constructs> constructs;

std::uint64_t address_of(const ompt_data_t* task) { return reinterpret_cast<std::uintptr_t>(task) & state_bits; }

std::uint64_t packed(core::TaskSite site) {
    const std::size_t number = site.address == nullptr ? most_constructs : constructs.number_of(site.address);
    if (number == most_constructs) return 0;
    return is_numbered | (site.anchor == core::Anchor::function ? is_function : 0) | number << 48;
}

[[gnu::always_inline]] inline core::TaskSite site_of(const ompt_data_t* task) {
    if ((task->value & is_numbered) == 0) return {};
    return {constructs[(task->value >> 48) % most_constructs],
            (task->value & is_function) != 0 ? core::Anchor::function : core::Anchor::start};
}

/// A task can run inside the hook that announced its construct, and the tasks that it creates have their own addresses.
core::TaskSite site_created_from(const void* return_address) {
    const bool is_announced = announced_task.address != nullptr &&
                              (return_address == nullptr || core::is_runtime_or_ours(module_at(return_address)));
    return is_announced ? announced_task : core::TaskSite{return_address, core::Anchor::start};
}

void set_state(ompt_data_t* task, std::uint64_t state) { task->value = (task->value & ~state_bits) | state; }

}  // namespace

void on_task_create(ompt_data_t*, const ompt_frame_t*, ompt_data_t* task, int flags, int, const void* return_address) {
    if ((flags & dependence_wait) != 0) {
        core::switch_activity(Activity::barrier);
    } else if ((flags & program_tasks) != 0 && (flags & inline_flags) != inline_flags) {
        const core::TaskSite site = site_created_from(return_address);
        const std::uint64_t number = packed(site);
        task->value = number | ready;
        if (number != 0) core::count_task(site);
    }
}

/// An untied task runs in several pieces, and a cancelled one ends without having begun.
void on_task_schedule(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
    if (static_cast<int>(status) == dependence_wait_ended) core::switch_activity(Activity::work);
    if (prior == nullptr || next == nullptr) return;
    if ((prior->value & state_bits & ~activity_bits) == address_of(next)) {
        const auto activity = static_cast<Activity>(prior->value & activity_bits);
        set_state(prior, ready);
        core::switch_task(site_of(next), activity);
    } else if ((next->value & state_bits) == ready && (status == ompt_task_switch || status == ompt_task_yield)) {
        const Activity before = core::switch_task(site_of(next), Activity::work);
        set_state(next, address_of(prior) | static_cast<std::uint64_t>(before));
    }
}

}  // namespace likwid_auto::ompt
