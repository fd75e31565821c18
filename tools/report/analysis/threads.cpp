#include "tools/report/analysis/threads.h"

#include <algorithm>
#include <map>
#include <set>

#include "tools/report/model/short_names.h"

namespace likwid_auto::report {
namespace {

std::span<const ThreadRow> program_rows(const profile::Profile& stored) {
    const auto is_program = [](const profile::Region& region) { return region.site.kind == RegionKind::program; };
    const auto program = std::ranges::find_if(stored.regions, is_program);
    return program == stored.regions.end() ? std::span<const ThreadRow>() : program->threads;
}

}  // namespace

std::vector<const profile::Region*> thread_regions(const profile::Profile& stored) {
    std::vector<const profile::Region*> regions;
    std::set<int> contexts;
    for (const profile::Region& region : stored.regions) {
        if (region.site.kind == RegionKind::thread && contexts.insert(region.context).second)
            regions.push_back(&region);
    }
    return regions;
}

const ThreadRow* main_thread(const profile::Profile& stored) {
    const auto rows = program_rows(stored);
    return rows.empty() || rows.front().thread != 0 ? nullptr : &rows.front();
}

std::optional<double> process_cpu_s(const profile::Profile& stored) {
    if (stored.usage) return stored.usage->cpu_s;
    const auto rows = program_rows(stored);
    std::optional<double> sum_s = rows.empty() ? std::nullopt : std::optional(0.0);
    for (const ThreadRow& row : rows) profile::add_known(sum_s, row.cpu_s);
    return sum_s;
}

std::vector<ThreadLife> thread_lives(const profile::Profile& stored) {
    std::vector<ThreadLife> lives;
    if (!stored.usage) return lives;
    std::map<int, const profile::Site*> routines;
    for (const profile::Region* region : thread_regions(stored)) {
        for (const ThreadRow& row : region->threads) routines.emplace(row.thread, &region->site);
    }
    for (const ThreadRow& row : program_rows(stored)) {
        const auto routine = row.created ? routines.find(row.thread) : routines.end();
        const bool is_users = routine != routines.end();
        std::string name = is_users ? short_name(routine->second->name) : row.thread == 0 ? "main" : "OpenMP worker";
        if (!row.name.empty()) name = row.name;
        lives.push_back({name, row, is_users && sleeps_through(row)});
        lives.back().row.events.clear();
    }
    return lives;
}

std::size_t count_threads(const profile::Profile& stored) {
    std::map<int, bool> works;
    std::uint64_t open = 0;
    for (const profile::Region* region : thread_regions(stored)) {
        open += region->open_calls;
        for (const ThreadRow& row : region->threads) works[row.thread] |= !sleeps_through(row);
    }
    const auto working = static_cast<std::size_t>(std::ranges::count_if(works, [](auto& one) { return one.second; }));
    const std::size_t all = program_rows(stored).size();
    if (all == 0) return 0;
    // A team's threads get their rows only when a call ends.
    const std::size_t in_open_team =
        std::ranges::max_element(stored.regions, {}, &profile::Region::open_team)->open_team;
    return std::max({all - std::min(all, works.size() - working), 1 + working + open, in_open_team});
}

std::optional<Noise> find_noise(const profile::Profile& stored) {
    // Even on an idle machine a thread that is woken waits for its CPU, but for much less than this.
    constexpr double long_delay_s = 200e-6;
    const double wall_s = stored.process.wall_s;
    if (!stored.usage || wall_s <= 0) return std::nullopt;
    const double stolen_s = std::min(stored.usage->stolen_s.value_or(0), stored.usage->cpu_s);
    double lost_s = 0;
    double switches = 0;
    for (const ThreadRow& row : program_rows(stored)) {
        lost_s += row.preempted_s.value_or(0);
        switches += row.context_switches.value_or(0);
    }
    // Time is stolen from whatever runs on a CPU, so only a part of it was this process's.
    const double other_s = stored.usage->other_load_s.value_or(0);
    const double own_stolen_s = stolen_s > 0 ? stolen_s * stored.usage->cpu_s / (stored.usage->cpu_s + other_s) : 0;
    const double other_cpus = (other_s + stolen_s) / wall_s;
    const bool has_other_load = other_cpus >= Noise::least_other_cpus;
    if (!has_other_load && lost_s < long_delay_s * switches) lost_s = 0;
    lost_s += own_stolen_s;
    const double lost_share = lost_s / (lost_s + stored.usage->cpu_s);
    if (lost_s < std::max(0.05, 0.1 * wall_s) || lost_share < 0.15) return std::nullopt;
    return Noise{lost_share, has_other_load ? other_cpus : 0};
}

}  // namespace likwid_auto::report
