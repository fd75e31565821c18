#include "tools/report/findings/rules.h"

namespace likwid_auto::report {
namespace {

/// Whether every thread is on a CPU for at least a tenth of its work. A thread below that is taken to be sleeping or
/// doing I/O on purpose, so its time off the CPU is not blamed on other load.
bool all_use_cpu(const RegionView& view) {
    return std::ranges::all_of(view.rows(),
                               [](const ThreadRow& row) { return row.cpu_s && *row.cpu_s >= 0.1 * row.work_s(); });
}

/// The busiest thread's CPU time above the team's mean. Other load on the machine hardly changes this.
double uneven_cpu_s(const RegionView& view) {
    if (!all_use_cpu(view)) return 0;
    const ThreadRow& busiest = view.most(&ThreadRow::work_s);
    // Cap it at the excess in work time: under a dynamic schedule, a thread that takes over work has more CPU time but
    // does not finish later.
    return std::min(cpu_time(busiest) - view.sum(cpu_time) / view.team(),
                    busiest.work_s() - view.sum(&ThreadRow::work_s) / view.team());
}

/// Threads that queue for a lock leave it one after another, so the first then waits for the last at the barrier.
/// Where few of many threads queue, their mean wait is small, and the rest wait for as long as the queue lasts.
double imbalance_from_locks_s(const RegionView& view) {
    const auto with_locks = [](const ThreadRow& row) { return row.work_s() + lock_wait(row); };
    const double queue_s = with_locks(view.most(with_locks)) - view.most(&ThreadRow::work_s).work_s();
    const double mean_s = std::fmax(0, view.times().team_s[Category::lock]);
    return std::min(view.times().imbalance_s(), std::max(mean_s, queue_s - mean_s));
}

/// While one thread is in MPI, the others may wait for it. This is the most that they can have waited so.
double imbalance_from_mpi_s(const RegionView& view) { return view.sum(mpi_time) * (1 - 1 / view.team()); }

/// The imbalance that uneven work causes. Threads that queue for a lock, call MPI, or lose their CPU to another
/// process, also make the others wait, and no sharing of the work would mend that.
double own_imbalance_s(const RegionView& view) {
    const Times& times = view.times();
    // A profile of the first release counts the wait for a thread that starts late as imbalance.
    const double late_s = view.source().sees_inside ? 0 : times.fork_s;
    const double waited_s = times.imbalance_s() - imbalance_from_locks_s(view) - imbalance_from_mpi_s(view) - late_s;
    if (!all_use_cpu(view)) return waited_s;
    const double off_cpu_s = view.sum([](const ThreadRow& row) { return std::max(0.0, row.work_s() - cpu_time(row)); });
    const double explained_s = off_cpu_s * (1 - 1 / view.team());
    if (!view.source().noise && explained_s < 0.2 * waited_s) return waited_s;
    return std::min(times.imbalance_s(),
                    std::max(view.source().noise ? 0 : waited_s - explained_s, uneven_cpu_s(view)));
}

Construct all_tasks(const RegionView& view) {
    Construct tasks{.name = {}};
    for (const Construct& construct : view.constructs) {
        if (construct.is(ConstructFamily::task)) tasks.add(construct);
    }
    return tasks;
}

/// Whether one thread works in a stretch while the others only wait. GCC's `master` is known by that alone.
bool is_for_one_thread(const RegionView& view, const Construct& stretch, const Construct& tasks) {
    if (!stretch.is(ConstructFamily::stretch) || tasks.time_s > 0.1 * stretch.time_s) return false;
    const double others_s = ((stretch.time_s - stretch.wait_s) * view.team() - stretch.longest_s) / (view.team() - 1);
    if (stretch.traits().reported_as == ConstructKind::single) return others_s <= 0.2 * stretch.longest_s;
    return stretch.kind == ConstructKind::stretch && !stretch.ends_region && others_s <= 0.05 * stretch.longest_s &&
           stretch.primary_s >= 0.95 * stretch.longest_s;
}

std::optional<Finding> single_rule(const RegionView& view, const Construct& block) {
    const double saving_s = view.as_wall(block.imbalance_s - imbalance_from_mpi_s(view));
    if (saving_s < 0.1 * view.times().wall_s) return std::nullopt;
    return finding_of(
        "single", saving_s, fmt::format("one thread runs the {} while the others wait; sharing its work", block.name),
        fmt::format("It takes {} s in {}, which is {} s of the region's {} s of imbalance.",
                    seconds_text(block.longest_s), counted_noun(block.calls, "call"), seconds_text(block.imbalance_s),
                    seconds_text(view.times().imbalance_s())),
        "Divide that block's work among the threads, or let those that do not need its result go on.", &block);
}

/// The stretches that hold most of some imbalance, the worst first. None if it is spread over many.
std::vector<const Construct*> worst_of(std::vector<const Construct*> stretches) {
    const auto sum = [&] {
        double total_s = 0;
        for (const Construct* stretch : stretches) total_s += stretch->imbalance_s;
        return total_s;
    };
    const double all_s = sum();
    std::erase_if(stretches, [&](const Construct* stretch) { return !(stretch->imbalance_s > 0.15 * all_s); });
    if (sum() < 0.75 * all_s) stretches.clear();
    std::ranges::stable_sort(stretches, std::greater{}, &Construct::imbalance_s);
    return stretches;
}

std::string imbalance_advice(const std::vector<const Construct*>& worst, const std::string& names, bool has_tasks) {
    const auto all_are = [&](core::Schedule schedule) {
        return !worst.empty() && !has_tasks && std::ranges::all_of(worst, [&](const Construct* stretch) {
            return stretch->kind == ConstructKind::loop && stretch->schedule == schedule;
        });
    };
    if (all_are(core::Schedule::fixed))
        return fmt::format("Give the {} schedule(dynamic,16), or a smaller chunk if it has few iterations.", names);
    if (all_are(core::Schedule::balanced))
        return "The loop shares out its work on demand already, so one chunk or one iteration outlasts the rest.";
    return "The cause is not known. --threads shows each thread's part.";
}

/// `stretches` are those that no other rule accounts for, and `explained_s` is the imbalance in the others.
std::optional<Finding> imbalance_rule(const RegionView& view, const std::vector<const Construct*>& stretches,
                                      double explained_s, bool has_tasks) {
    const ThreadRow& busiest = view.most(&ThreadRow::work_s);
    const ThreadRow& idlest = *std::ranges::min_element(view.rows(), {}, &ThreadRow::work_s);
    const double mean_s = view.sum(&ThreadRow::work_s) / view.team();
    const double own_s = own_imbalance_s(view) - explained_s;
    const double saving_s = view.as_wall(own_s);
    // If the slowest thread changes from call to call, the cause may be jitter, so the threshold is higher.
    const bool one_thread = busiest.work_s() - mean_s >= own_s / 2 && mean_s > 0;
    const bool plain_in_cpu_time = uneven_cpu_s(view) > 0.2 * cpu_time(busiest);
    if (saving_s < (one_thread ? 0.15 : 0.2) * view.times().wall_s && !plain_in_cpu_time) return std::nullopt;
    // A single stall of the machine can unbalance a brief region, so a saving under 0.1 s must be a larger share.
    if (saving_s < std::min(0.1, 0.25 * view.times().wall_s)) return std::nullopt;

    const std::vector<const Construct*> worst = worst_of(stretches);
    std::vector<std::string_view> names;
    names.reserve(worst.size());
    for (const Construct* stretch : worst) names.push_back(stretch->name);
    const std::string named = fmt::format("{}", fmt::join(names, " and the "));
    const std::string threads =
        one_thread ? fmt::format("Thread {} works {} s and thread {} works {} s.", busiest.thread,
                                 seconds_text(busiest.work_s()), idlest.thread, seconds_text(idlest.work_s()))
                   : "The threads' totals are close, so the heavy part moves.";
    return finding_of("imbalance", saving_s,
                      one_thread ? fmt::format("thread {} works {:.1f}x as long as the mean; balancing", busiest.thread,
                                               busiest.work_s() / mean_s)
                                 : "a different thread is slowest from call to call; balancing",
                      fmt::format("{} The imbalance is {} s of the region's {} s{}.{}", threads,
                                  seconds_text(view.times().imbalance_s()), seconds_text(view.times().wall_s),
                                  worst.empty() || view.constructs.size() < 2 ? "" : ", mostly in the " + named,
                                  one_thread ? extra_time_text(view, busiest.thread) : ""),
                      imbalance_advice(worst, named, has_tasks), worst.empty() ? nullptr : worst.front());
}

std::optional<Finding> lock_rule(const RegionView& view) {
    const double waited_s = view.as_wall(view.times().team_s[Category::lock]);
    const double saving_s = waited_s + view.as_wall(imbalance_from_locks_s(view));
    // A thread that loses its CPU while it holds a lock makes the others wait, however little they need the lock.
    if (std::max(waited_s, saving_s / 2) < (view.source().noise ? 0.15 : 0.1) * view.times().wall_s)
        return std::nullopt;
    const auto& constructs = view.constructs;
    const auto found = std::ranges::find(constructs, Activity::lock, [](auto& one) { return one.traits().wait; });
    const Construct* site = found == constructs.end() ? nullptr : &*found;
    constexpr double free_lock_s = 100e-9;  // Taking a lock that is free, and timing that, can take nearly this long.
    if (site != nullptr && site->wait_s < static_cast<double>(site->calls) * free_lock_s) return std::nullopt;
    std::string evidence =
        fmt::format("The waits add up to {} s over {} threads", seconds_text(view.sum(lock_wait)), view.rows().size());
    evidence += site == nullptr ? "."
                                : fmt::format(", {} s of them in {} there.", seconds_text(site->wait_s),
                                              counted_noun(site->calls, "call"));
    const std::string headline =
        fmt::format("threads queue for {} for {}% of the time; ending the contention",
                    site == nullptr ? "locks" : "the " + site->name, percent_text(waited_s, view.times().wall_s));
    if (site != nullptr && site->kind == ConstructKind::ordered) {
        return finding_of(
            "ordered", saving_s,
            fmt::format("threads take turns for the {}; running the iterations side by side", site->name), evidence,
            "Keep only what must run in order inside it, and let neighbouring iterations go to different threads.",
            site);
    }
    if (site != nullptr && site->traits().reported_as == ConstructKind::mutex)
        return finding_of("mutex", saving_s, headline, evidence, mutex_advice, site);
    return finding_of("locks", saving_s, headline, evidence,
                      "Do less while the lock is held, or collect results per thread and take it once at the end.",
                      site);
}

std::optional<Finding> small_task_rule(const RegionView& view, const Construct& tasks) {
    constexpr double short_task_s = 5e-6;
    constexpr double task_cost_s = 1e-6;  // To create, queue and end one. The finding says that it is assumed.
    const auto count = static_cast<double>(tasks.calls);
    const double on_cpu = view.source().on_cpu_share();
    const double per_thread = count / view.team();
    const double wall_s = view.times().wall_s;
    if (tasks.calls == 0 || tasks.time_s * on_cpu > count * short_task_s ||
        per_thread * 4 * short_task_s < wall_s * on_cpu)
        return std::nullopt;
    const Times& times = view.times();
    const double saving_s =
        view.as_wall(times.team_s[Category::imbalance] +
                     std::min(0.95 * times.team_s[Category::work], per_thread * task_cost_s / on_cpu)) -
        times.overhead_s;
    const auto is_task = [](const Construct& construct) { return construct.is(ConstructFamily::task); };
    const Construct& most =
        *std::ranges::max_element(view.constructs, {}, [&](auto& one) { return is_task(one) ? one.calls : 0; });
    return finding_of(
        "small-tasks", saving_s, "its tasks are too small for what each costs; making fewer",
        fmt::format(
            "It runs {} tasks of {} on average. The saving is the threads' waits, and an assumed {} for each task.",
            tasks.calls, duration_text(tasks.time_s / count), duration_text(task_cost_s)),
        "Add a cut-off: below some size, do the work directly and create no task.", &most);
}

std::optional<Finding> short_region_rule(const RegionView& view) {
    constexpr double short_call_s = 50e-6;
    const double runtime_s = view.times().fork_s + view.times().join_s;
    const double work_per_call_s = view.times().team_s[Category::work] / view.calls();
    const double saving_s = view.as_wall(runtime_s) - view.times().overhead_s;
    if (work_per_call_s > short_call_s || saving_s < 0.25 * view.times().wall_s) return std::nullopt;
    return finding_of(
        "short-region", saving_s, "its calls are too short for their fork and join; forking less often",
        fmt::format("Each of {} calls works {} and spends {} on starting and ending its team.", view.times().calls,
                    duration_text(work_per_call_s), duration_text(runtime_s / view.calls())),
        "Move the parallel region outside the enclosing loop, or add an if clause for small sizes.");
}

}  // namespace

std::vector<Finding> team_findings(const RegionView& view) {
    std::vector<Finding> findings;
    const auto add = [&](std::optional<Finding> finding) {
        if (finding) findings.push_back(std::move(*finding));
        return finding.has_value();
    };
    add(lock_rule(view));
    if (has_tasks_elsewhere(view.constructs)) return findings;  // The team may wait for them, and not for its own work.
    // Tasks or calls that are too short explain the waits at barriers as well.
    const Construct tasks = all_tasks(view);
    if (add(small_task_rule(view, tasks)) || add(short_region_rule(view))) return findings;

    std::vector<const Construct*> shared;
    double explained_s = 0;
    for (const Construct& construct : view.constructs) {
        if (is_for_one_thread(view, construct, tasks)) {
            add(single_rule(view, construct));
            explained_s += construct.imbalance_s;
        } else if (construct.is(ConstructFamily::stretch)) {
            shared.push_back(&construct);
        }
    }
    explained_s = std::max(0.0, explained_s - imbalance_from_mpi_s(view));
    add(imbalance_rule(view, shared, explained_s, tasks.calls != 0));
    return findings;
}

}  // namespace likwid_auto::report
