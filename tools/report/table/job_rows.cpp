#include "support/unicode.h"
#include "tools/report/table/sections.h"

namespace likwid_auto::report {
namespace {

/// In a brief table, the few that matter.
std::span<const profile::MpiCalls> calls_to_show(const Screen& screen, const Job& job) {
    constexpr std::size_t few = 3;
    std::span calls = job.calls;
    calls = calls.first(std::min(calls.size(), screen.brief ? few : screen.limit));
    const double least_s = screen.brief ? 0.01 * job.mean.wall_s * static_cast<double>(job.ranks.size()) : 0;
    while (calls.size() > 1 && calls.back().time_s < least_s) calls = calls.first(calls.size() - 1);
    return calls;
}

}  // namespace

void print_efficiencies(Screen& screen, const Job& job) {
    const auto print = [&](std::string_view lead, const Efficiencies& ratios) {
        if (!ratios.parallel) return;  // The three are known together.
        screen.terminal.paragraph(fmt::format("parallel efficiency {}% = load balance {}% x communication {}%",
                                              percent_text(*ratios.parallel, 1), percent_text(*ratios.load_balance, 1),
                                              percent_text(*ratios.communication, 1)),
                                  Tone::plain, lead);
    };
    if (!job.openmp.parallel) return print("MPI: ", job.mpi);
    print("MPI:      ", job.mpi);
    print("OpenMP:   ", job.openmp);
    print("Together: ", job.hybrid);
}

void print_mpi_calls(Screen& screen, const Job& job) {
    const std::span calls = calls_to_show(screen, job);
    Table table{{job.ranks.size() > 1 ? "MPI calls, summed over ranks" : "MPI calls", {}}, {}, {}};
    for (const profile::MpiCalls& one : calls) table.names.cells.push_back(mpi_call_text(one.function, one.caller));
    add_column(table, "Time [s]", 0, calls,
               [](const auto& one) { return marked_if(one.estimated, seconds_text(one.time_s)); });
    add_column(table, "Wait [s]", 0, calls, mpi_wait_text);
    add_column(table, "Calls", 1, calls, [](const auto& one) { return std::to_string(one.calls); });
    add_column(table, "Data", 2, calls, bytes_text);
    screen.terminal.blank_line();
    screen.terminal.table(std::move(table));
    if (!screen.brief) screen.print_left_off(job.calls.size() - calls.size());
}

void print_ranks(Screen& screen, const Job& job) {
    const Report& report = screen.report;
    const auto useful_s = [&](const Rank* rank) { return report.sources[rank->process].accounting.useful_s(); };
    std::vector<const Rank*> ranks;
    for (const Rank& rank : job.ranks) ranks.push_back(&rank);
    if (ranks.size() < 2) return;
    if (const std::size_t most = screen.brief ? 2 : screen.limit; ranks.size() > most) {
        std::ranges::stable_sort(ranks, std::greater{}, useful_s);
        ranks.erase(ranks.begin() + static_cast<std::ptrdiff_t>(most) - 1, ranks.end() - 1);
    }
    Table table{
        {ranks.size() < job.ranks.size() ? fmt::format("Slowest and fastest of {} ranks", job.ranks.size()) : "Rank",
         {}},
        {},
        {}};
    for (const Rank* rank : ranks)
        table.names.cells.push_back(fmt::format("{} on {}", rank->number, report.sources[rank->process].machine.host));
    add_column(table, "Useful [s]", 0, ranks, [&](const Rank* rank) { return seconds_text(useful_s(rank)); });
    add_column(table, "MPI [s]", 0, ranks, [](const Rank* rank) { return seconds_text(rank->all.time_s); });
    add_column(table, "Wait [s]", 0, ranks, [](const Rank* rank) { return mpi_wait_text(rank->all); });
    const std::size_t before = table.columns.size();
    add_column(table, "State", 0, ranks, [&](const Rank* rank) {
        if (rank->state == RankState::finished || screen.brief) return std::string();
        return shorten(legible(unfinished_text(report, *rank)), screen.options.width * 3 / 4);
    });
    if (table.columns.size() > before) table.columns.back().left_aligned = true;
    screen.terminal.blank_line();
    screen.terminal.table(std::move(table));
}

}  // namespace likwid_auto::report
