#include "tools/report/model/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tools/report/model/short_names.h"

namespace likwid_auto::report {
namespace {

bool is_known(std::optional<double> number) { return number && std::isfinite(*number); }

/// Formats with at least `least_decimals` decimals, and more if needed to show `digits` significant digits.
std::string with_digits(double number, int digits, int least_decimals) {
    constexpr int most_decimals = 9;
    if (number == 0) return "0";
    const int decimals =
        std::max(least_decimals, digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(number)))));
    if (decimals > most_decimals + 1 || std::abs(number) >= 1e20) return fmt::format("{:.{}e}", number, digits - 1);
    return fmt::format("{:.{}f}", number, decimals);
}

std::string with_commas(std::string number) {
    const std::size_t first = number.starts_with('-') ? 1 : 0;
    std::size_t end = std::min(number.find_first_not_of("0123456789", first), number.size());
    if (end - first < 5) return number;
    while (end - first > 3) number.insert(end -= 3, 1, ',');
    return number;
}

/// To two digits, for a figure that is known only to within a factor of two.
std::string rough_duration_text(double seconds) {
    return seconds < 0.1 ? with_digits(seconds * 1000, 2, 0) + " ms" : with_digits(seconds, 2, 0) + " s";
}

/// Null if no process has a history.
const Source* largest_process(const Report& report) {
    const Source& largest = *std::ranges::max_element(report.sources, {}, &Source::peak_bytes);
    return largest.peak_bytes ? &largest : nullptr;
}

/// Summed over the processes. Empty unless all have exited.
std::optional<double> system_time_s(const Report& report) {
    double sum_s = 0;
    for (const Source& source : report.sources) {
        if (!source.usage) return std::nullopt;
        sum_s += source.usage->system_s;
    }
    return sum_s;
}

}  // namespace

std::string seconds_text(std::optional<double> seconds) {
    return is_known(seconds) ? with_digits(*seconds, 1, 3) : "n/a";
}

std::string marked_if(bool is_estimate, const std::string& number) {
    return is_estimate && !number.empty() && std::isdigit(number.front()) != 0 && number != "0" ? '~' + number : number;
}

std::string wait_text(std::optional<double> seconds) {
    return seconds > 0.0 && seconds < 0.0001 ? "<0.0001" : seconds_text(seconds);
}

std::string duration_text(std::optional<double> seconds) {
    if (!is_known(seconds)) return "n/a";
    double scaled = *seconds;
    for (const char* unit : {" s", " ms", " us"}) {
        if (scaled >= 1 || scaled == 0) return with_digits(scaled, 3, 0) + unit;
        scaled *= 1000;
    }
    return with_digits(scaled, 2, 0) + " ns";
}

std::string percent_text(double part, std::optional<double> whole) {
    const double percent = 100 * part / whole.value_or(NAN);
    if (!std::isfinite(percent)) return "n/a";
    return percent > 0 && percent < 0.05 ? "<0.1" : fmt::format("{:.1f}", percent);
}

std::string number_text(std::optional<double> number) {
    if (!is_known(number)) return "n/a";
    const bool is_whole = *number == std::trunc(*number) && std::abs(*number) < 0x1p63;
    return is_whole ? std::to_string(static_cast<std::int64_t>(*number)) : with_digits(*number, 4, 0);
}

std::string count_text(const Count& count) {
    return (is_known(count.value) && count.coverage < 1 ? "~" : "") + with_commas(number_text(count.value));
}

std::string label_text(const LabelledGroup& labelled, std::size_t label) {
    const std::string& name = labelled.labels[label];
    if (labelled.is_event(label) && !labelled.group.events[label].unit.empty())
        return fmt::format("{} [{}]", name, labelled.group.events[label].unit);
    return name == "task-clock" || name == "cpu-clock" ? name + " [ns]" : name;
}

std::string process_name(const Source& source) {
    if (source.plain) return source.path.filename();
    if (source.process.rank) return fmt::format("rank {}", *source.process.rank);
    return fmt::format("pid {}", source.process.pid);
}

std::string ranks_text(std::span<const int> ranks) {
    constexpr std::size_t most_runs = 6;
    std::vector<std::string> runs;
    std::size_t first = 0;
    for (std::size_t last = 0; first < ranks.size() && runs.size() < most_runs; first = ++last) {
        while (last + 1 < ranks.size() && ranks[last + 1] - ranks[last] <= 1) ++last;
        runs.push_back(ranks[last] == ranks[first] ? std::to_string(ranks[first])
                                                   : fmt::format("{}-{}", ranks[first], ranks[last]));
    }
    return fmt::format("rank{} {}{}", ranks.size() == 1 ? "" : "s", fmt::join(runs, ", "),
                       first < ranks.size() ? fmt::format(" and {} more", ranks.size() - first) : "");
}

std::string mpi_call_text(const std::string& function, const std::string& caller) {
    return caller.empty() ? function : function + " at " + short_name(caller);
}

std::string whereabouts_text(const Report& report, const Rank& rank) {
    std::string text =
        rank.open_call ? "in " + mpi_call_text(rank.open_call->function, rank.open_call->caller) : "outside MPI";
    if (rank.open_region) return text + ", inside " + short_name(report.regions[*rank.open_region].site);
    return rank.open_call ? text : text + " and all regions";
}

std::string_view state_text(RankState state) {
    switch (state) {
        case RankState::not_finalised: return "exited without MPI_Finalize";
        case RankState::running: return "still running";
        case RankState::killed: return "killed";
        case RankState::finished: break;
    }
    return "finished";
}

std::string unfinished_text(const Report& report, const Rank& rank) {
    return fmt::format("{}, {}", state_text(rank.state), whereabouts_text(report, rank));
}

std::string mpi_wait_text(const profile::MpiCalls& calls) {
    const std::optional<double> wait_s = told_wait_s(calls);
    return !wait_s && calls.least_wait_s >= 0.1 * calls.time_s ? '>' + seconds_text(calls.least_wait_s)
                                                               : wait_text(wait_s);
}

std::string size_text(double bytes) {
    constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1000;
    return fmt::format("{} {}", with_digits(bytes, unit == 0 ? 1 : 3, 0), units[unit]);
}

std::string bytes_text(const profile::MpiCalls& calls) {
    if (calls.bytes_known == core::Bytes::unknown) return "n/a";
    if (calls.bytes == 0) return {};
    return (calls.bytes_known == core::Bytes::at_most ? "<=" : "") + size_text(static_cast<double>(calls.bytes));
}

std::string breakdown_scope(const Report& report) {
    if (report.job && report.job->ranks.size() > 1) return fmt::format(", mean of {} ranks", report.job->ranks.size());
    const bool is_one_of_many = report.sources.size() > 1 || (report.job && report.job->size > 1);
    return is_one_of_many ? " in " + process_name(report.sources[report.accounting->process]) : "";
}

std::string place_of(const std::string& file, int line) {
    return line > 0 && !file.empty() ? fmt::format("{}:{}", file, line) : file;
}

std::string gap_name(const Report& report, const Gap& gap) {
    const auto site = [&](std::optional<std::size_t> region) -> const auto& { return report.regions[*region].site; };
    const auto place = [](const profile::Site& of) {
        return of.line > 0 && !of.labelled ? place_of(std::filesystem::path(of.file).filename(), of.line)
                                           : short_name(of);
    };
    if (!gap.after) return "before " + place(site(gap.before));
    if (!gap.before) return "after " + place(site(gap.after));
    if (gap.after == gap.before) return "between calls of " + place(site(gap.after));
    const profile::Site& before = site(gap.before);
    const bool same_file =
        before.line > 0 && !before.labelled && !site(gap.after).labelled && before.file == site(gap.after).file;
    return fmt::format("between {} and {}", place(site(gap.after)),
                       same_file ? fmt::format(":{}", before.line) : place(before));
}

std::vector<std::string> warning_texts(const Report& report) {
    std::vector<std::string> texts = report.warnings;
    if (report.hidden_findings > 0)
        texts.push_back(fmt::format("The filters hide {}.", counted_noun(report.hidden_findings, "finding")));
    return texts;
}

std::string idle_threads_text(const Report& report) {
    constexpr std::size_t most_named = 4;
    std::set<std::string> names;
    std::uint64_t count = 0;
    // Only one process's threads are known one by one. Otherwise it goes by start routine.
    if (report.sources.size() == 1 && !report.threads.empty() && report.shows_all_regions()) {
        for (const ThreadLife& life : report.threads) {
            if (!life.idle) continue;
            names.insert(life.name);
            count += life.row.calls;
        }
    } else {
        for (const std::size_t index : report.shown) {
            const Region& region = report.regions[index];
            if (!region.is_idle()) continue;
            names.insert(short_name(region.site.name));
            count += region.times.calls;
        }
    }
    if (count == 0) return {};
    return fmt::format("{} slept through {}: {}", counted_noun(count, "thread"),
                       count == 1 ? "its life" : "their lives", first_few(names, most_named));
}

std::optional<double> telling_speedup_limit(const Accounting& run) {
    constexpr double least_serial_share = 0.05;
    return run.serial_s >= least_serial_share * run.wall_s ? run.speedup_limit : std::nullopt;
}

std::string own_cost_text(const Report& report) {
    const Source* source = costliest_process(report);
    if (source == nullptr) return {};
    const double cost_s = source->own_cost->total_s();
    const std::string share = with_digits(100 * std::min(1.0, cost_s / source->process.wall_s), 1, 0);
    return fmt::format("Measuring added about {}{}, or {}% of the run.", rough_duration_text(cost_s),
                       report.sources.size() == 1 ? "" : " to " + process_name(*source), share);
}

std::string run_name(const Report& report) {
    if (!report.accounting) return report.sources.front().path.filename();
    return report.sources[report.accounting->process].process.program;
}

std::string run_facts(const Report& report) {
    std::size_t threads = 0;
    for (const Region& region : report.regions) {
        if (!region.site.traits().on_device() && !region.site.traits().is_whole_life())
            threads = std::max(threads, region.times.threads);
    }
    std::set<std::string> hosts;
    for (const Source& source : report.sources) {
        threads = std::max(threads, source.threads);
        if (!source.machine.host.empty()) hosts.insert(source.machine.host);
    }
    std::vector<std::string> facts;
    if (report.wall_s) facts.push_back(seconds_text(report.wall_s) + " s");
    if (report.sources.size() > 1) {
        facts.push_back(
            fmt::format("{} {}", report.sources.size(),
                        report.job && report.job->ranks.size() == report.sources.size() ? "ranks" : "processes"));
        if (threads > 0) facts.back() += " of up to " + counted_noun(threads, "thread");
    } else if (threads > 0) {
        facts.push_back(counted_noun(threads, "thread"));
    }
    if (!hosts.empty())
        facts.push_back("on " + (hosts.size() == 1 ? *hosts.begin() : counted_noun(hosts.size(), "host")));
    const bool is_one = report.sources.size() == 1;
    if (const Source* largest = largest_process(report))
        facts.push_back("peak memory " + size_text(*largest->peak_bytes) +
                        (is_one ? "" : " in " + process_name(*largest)));
    if (const auto system_s = system_time_s(report))
        facts.push_back(fmt::format("{}system time {} s", is_one ? "" : "total ", seconds_text(system_s)));
    if (!report.complete) facts.emplace_back(report.running ? "still running" : "incomplete");
    return fmt::format("{}", fmt::join(facts, ", "));
}

}  // namespace likwid_auto::report
