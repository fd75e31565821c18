// Constructs: the places inside a region that have times of their own.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/model/activities.h"

namespace likwid_auto::core {

enum class ConstructKind : std::uint8_t {
    stretch,  // Between two barriers, where the runtime does not say what it is, or where it holds unlike constructs.
    loop,
    sections,
    single,
    master,
    task,
    critical,
    atomic,
    lock,
    ordered,
    mutex,
    rwlock,
    condition,
    barrier,  // A pthread barrier.
    semaphore,
    join,
    futex,
    gap,  // Serial code between two parallel regions.
    mpi,  // A line that calls MPI.
    count
};

/// What a construct's calls and times are.
enum class ConstructFamily : std::uint8_t {
    stretch,  // The team's passes from barrier to barrier, and its mean times.
    task,     // Sums over threads: the tasks, their own work, and their waits.
    wait,     // Sums over threads: the calls, and the time in them.
    gap,      // This and the next are no part of a region.
    mpi,      // Only a place. Its calls are in rows of another sort: see core/record/mpi_entries.h.
};

struct ConstructKindInfo {
    ConstructKind id;
    ConstructFamily family;
    Activity wait;              // What a thread does while it waits there.
    ConstructKind reported_as;  // The kinds in --json are fixed. The exact one stands beside it.
    std::string_view name;
};

inline constexpr auto construct_kinds = [] {
    using enum ConstructKind;
    using Family = ConstructFamily;
    return EnumArray<ConstructKind, ConstructKindInfo>{{{
        {stretch, Family::stretch, Activity::barrier, stretch, "stretch"},
        {loop, Family::stretch, Activity::barrier, loop, "loop"},
        {sections, Family::stretch, Activity::barrier, sections, "sections"},
        {single, Family::stretch, Activity::barrier, single, "single"},
        {master, Family::stretch, Activity::barrier, single, "master"},
        {task, Family::task, Activity::barrier, task, "task"},
        {critical, Family::wait, Activity::lock, critical, "critical"},
        {atomic, Family::wait, Activity::lock, critical, "atomic"},
        {lock, Family::wait, Activity::lock, lock, "lock"},
        {ordered, Family::wait, Activity::lock, ordered, "ordered"},
        {mutex, Family::wait, Activity::lock, mutex, "mutex"},
        {rwlock, Family::wait, Activity::lock, mutex, "rwlock"},
        {condition, Family::wait, Activity::condition, mutex, "condition"},
        {barrier, Family::wait, Activity::condition, mutex, "barrier"},
        {semaphore, Family::wait, Activity::condition, mutex, "semaphore"},
        {join, Family::wait, Activity::condition, mutex, "join"},
        {futex, Family::wait, Activity::condition, mutex, "futex"},
        {gap, Family::gap, Activity::work, gap, "gap"},
        {mpi, Family::mpi, Activity::mpi, mpi, "mpi"},
    }}};
}();
static_assert(is_complete(construct_kinds), "each ConstructKind needs a whole row in `construct_kinds`");

/// How a loop's iterations are shared out. `balanced` is dynamic or guided.
enum class Schedule : std::uint8_t { unknown, fixed, balanced, count };
inline constexpr EnumArray<Schedule, std::string_view> schedule_names{{"", "static", "dynamic"}};

}  // namespace likwid_auto::core
