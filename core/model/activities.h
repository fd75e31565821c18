// What a thread's time is divided into. These two tables drive the sums, the record's checks, the profile and every
// output. Add rows at the end only, since stored profiles keep this order. CONTRIBUTING.md lists the steps.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/model/enum_array.h"

namespace likwid_auto::core {

/// What a thread is doing: work, or one kind of wait.
enum class Activity : std::uint8_t {
    work,
    barrier,    // Idle in an inner barrier, taskwait or taskgroup, or waiting for a task's dependences.
    closing,    // Idle in the barrier that ends a parallel region.
    lock,       // Waiting for critical, atomic, ordered, an OpenMP lock, a mutex or an rwlock.
    condition,  // Waiting in a condition variable, a pthread barrier, a semaphore, a join or a futex.
    mpi,        // In an MPI call.
    count
};

/// Activities that a team's times and the breakdown of a run show as one figure.
/// From `lock` on come the waits for something other than the thread's own team.
enum class Category : std::uint8_t { work, imbalance, lock, blocked, mpi, count };

template <typename T>
using PerActivity = EnumArray<Activity, T>;
template <typename T>
using PerCategory = EnumArray<Category, T>;

/// When the report's table has a column for a time.
enum class Shown : std::uint8_t { always, unless_zero };

struct ActivityInfo {
    Activity id;
    Category category;
    Shown shown;
    std::string_view key;   // Of a thread's time, in JSON and CSV.
    std::string_view name;  // Of its column in the table of threads.
};

inline constexpr PerActivity<ActivityInfo> activities{{{
    {Activity::work, Category::work, Shown::always, "work_s", "Work"},
    {Activity::barrier, Category::imbalance, Shown::unless_zero, "barrier_s", "Barriers"},
    {Activity::closing, Category::imbalance, Shown::always, "closing_s", "Closing"},
    {Activity::lock, Category::lock, Shown::unless_zero, "lock_s", "Locks"},
    {Activity::condition, Category::blocked, Shown::unless_zero, "condition_s", "Conditions"},
    {Activity::mpi, Category::mpi, Shown::unless_zero, "mpi_s", "MPI"},
}}};
static_assert(is_complete(activities), "each Activity needs a whole row in `activities`");

struct CategoryInfo {
    Category id;
    Category released_as;  // The parts of `accounting` in --json are fixed, so a new category is added to one of them.
    Shown shown;
    std::string_view team_key;  // Of a team's mean time, in the profile, JSON and CSV.
    std::string_view key;       // Of its part of the breakdown, and of its colour in page.css.
    std::string_view label;     // Of its part of the breakdown.
    std::string_view legend;    // Of its part of a thread's bar on the page.
    std::string_view name;      // Of its column in the table of regions, and for --sort.
};

// clang-format off
inline constexpr PerCategory<CategoryInfo> categories{{{
    {Category::work, Category::work, Shown::always, "team_work_s", "work_s", "Parallel work", "Work", "Work"},
    {Category::imbalance, Category::imbalance, Shown::always, "imbalance_s", "imbalance_s", "Imbalance", "Barriers", "Imbalance"},
    {Category::lock, Category::lock, Shown::unless_zero, "team_lock_s", "lock_s", "Lock waits", "Locks", "Locks"},
    {Category::blocked, Category::work, Shown::unless_zero, "team_blocked_s", "blocked_s", "Blocked", "Conditions", "Blocked"},
    {Category::mpi, Category::work, Shown::unless_zero, "team_mpi_s", "mpi_s", "MPI", "MPI", "MPI"},
}}};
// clang-format on
static_assert(is_complete(categories), "each Category needs a whole row in `categories`");

inline constexpr std::span wait_activities = std::span(activities.begin() + 1, activities.end());
inline constexpr std::span wait_categories = std::span(categories.begin() + 1, categories.end());

/// An activity that was not measured adds nothing.
[[nodiscard]] constexpr PerCategory<double> by_category(const PerActivity<double>& times) noexcept {
    PerCategory<double> sums{};
    for (const ActivityInfo& activity : activities) sums[activity.category] += std::max(0.0, times[activity.id]);
    return sums;
}

}  // namespace likwid_auto::core
