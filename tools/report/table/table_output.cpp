// The default table. Its first screen is the answer: warnings, findings, the breakdown, hot spots and the top rows.
#include <cmath>

#include "support/unicode.h"
#include "tools/report/analysis/accounting.h"
#include "tools/report/findings/findings.h"
#include "tools/report/model/short_names.h"
#include "tools/report/render/outputs.h"
#include "tools/report/table/sections.h"

namespace likwid_auto::report {
namespace {

constexpr std::size_t screen_lines = 35;
constexpr std::size_t usual_rows = 20;

void print_findings(Screen& screen) {
    constexpr std::size_t few = 3;
    const Report& report = screen.report;
    Terminal& terminal = screen.terminal;
    const auto is_program = [](const Region& region) { return region.site.kind == RegionKind::program; };
    if (!report.accounting) return;
    if (report.findings.empty()) {
        if (report.hidden_findings > 0 || (!report.job && std::ranges::all_of(report.regions, is_program))) return;
        terminal.heading("No findings");
        return terminal.paragraph(checks_text(report));
    }
    terminal.heading("Findings, with estimated savings");
    const std::size_t count = screen.brief ? std::min(few, report.findings.size()) : report.findings.size();
    for (std::size_t i = 0; i < count; ++i) {
        const Finding& finding = report.findings[i];
        const std::string lead = fmt::format("{}. ", i + 1);
        const std::string indent(lead.size(), ' ');
        terminal.paragraph(finding_text(report, finding, &screen.names), Tone::warning, lead);
        if (i == 0 || !screen.brief) {
            terminal.paragraph(finding.evidence, Tone::plain, indent);
            terminal.paragraph(place_of(finding.file, finding.line), Tone::plain, indent + "At: ");
        }
        terminal.paragraph(finding.next_step, Tone::plain, indent + "Next: ");
    }
    screen.print_left_off(report.findings.size() - count);
}

std::string figures_text(const Accounting& run) {
    std::vector<std::string> figures;
    if (run.busy_cpus) figures.push_back(fmt::format("{:.1f} CPUs busy on average", *run.busy_cpus));
    if (run.team > 1 && run.parallel_efficiency)
        figures.push_back(fmt::format("parallel efficiency {}%", percent_text(*run.parallel_efficiency, 1)));
    if (run.load_balance) figures.push_back(fmt::format("load balance {}%", percent_text(*run.load_balance, 1)));
    if (const auto limit = telling_speedup_limit(run); limit && std::isfinite(*limit) && run.team > 1)
        figures.push_back(fmt::format("speed-up limit {:.1f}x", *limit));
    return fmt::format("{}", fmt::join(figures, ", "));
}

void print_accounting(Screen& screen, const Accounting& run) {
    constexpr double bar_cells = 30;
    constexpr double visible_share = 0.0005;
    std::vector<Slice> slices = measured(screen.report, slices_of(run));
    std::erase_if(
        slices, [&](const Slice& slice) { return !screen.options.full && slice.seconds < visible_share * run.wall_s; });
    Table table;
    table.names.header = "Where the time went" + legible(breakdown_scope(screen.report));
    for (const Slice& slice : slices) table.names.cells.emplace_back(slice.label);
    add_column(table, "Time [s]", 0, slices, [](const Slice& slice) { return seconds_text(slice.seconds); });
    add_column(table, "Run [%]", 0, slices,
               [&](const Slice& slice) { return percent_text(slice.seconds, run.wall_s); });
    add_column(table, "", 1, slices, [&](const Slice& slice) {
        const double share = std::fmin(std::fmax(slice.seconds / run.wall_s, 0), 1);
        return std::string(static_cast<std::size_t>(std::lround(bar_cells * share)), '#');
    });
    table.columns.back().left_aligned = table.columns.back().header.empty();
    screen.terminal.blank_line();
    screen.terminal.table(std::move(table));
    if (screen.report.job) return print_efficiencies(screen, *screen.report.job);
    screen.terminal.paragraph(figures_text(run));
}

/// The rows of the table of threads' lives. On the first screen only a program of pthreads has it.
std::vector<const ThreadLife*> lives_to_show(const Screen& screen) {
    constexpr std::size_t few = 6;
    std::vector<const ThreadLife*> lives;
    for (const ThreadLife& life : screen.report.threads) {
        if (!life.idle || screen.options.full) lives.push_back(&life);
    }
    if (screen.options.full) return lives;
    if (lives.size() < 2 || screen.report.accounting->team > 1 || !screen.report.shows_all_regions()) return {};
    if (lives.size() <= few) return lives;
    std::ranges::stable_sort(lives, std::greater{}, [](const ThreadLife* life) { return life->row.cpu_s; });
    lives.resize(few);
    return lives;
}

void print_lives(Screen& screen, const std::vector<const ThreadLife*>& lives) {
    if (lives.empty()) return;
    const auto working = static_cast<std::size_t>(std::ranges::count(screen.report.threads, false, &ThreadLife::idle));
    Table table{{lives.size() < working ? fmt::format("The busiest of {} threads", working) : "Thread", {}}, {}, {}};
    for (const ThreadLife* life : lives)
        table.names.cells.push_back(fmt::format("{} {}", life->row.thread, life->name));
    add_column(table, "Life [s]", 1, lives, [](auto* life) { return seconds_text(life->row.seconds.sum()); });
    add_column(table, "Running [s]", 0, lives, [](auto* life) { return seconds_text(life->row.cpu_s); });
    add_column(table, "Blocked [s]", 0, lives, [](auto* life) { return wait_text(blocked_s(life->row)); });
    add_column(table, "Preempted [s]", 0, lives, [](auto* life) { return wait_text(life->row.preempted_s); });
    screen.terminal.blank_line();
    screen.terminal.table(std::move(table));
}

/// Every run measures the group OS unless it is told otherwise, so that one alone is no sign of interest in counters.
bool shows_group(const Screen& screen, const LabelledGroup& labelled) {
    const Options& options = screen.options;
    return options.full || options.counters || options.events || options.threads || !options.metrics.empty() ||
           !options.sort.empty() || labelled.group.name != "OS";
}

void print_notes(Screen& screen) {
    std::vector<std::string> notes;
    if (screen.estimated)
        notes.emplace_back("~ marks an estimate, scaled up from the part of the time or the calls that was counted.");
    if (screen.socket_wide)
        notes.emplace_back(
            "* is socket-wide: it counts all that ran on the socket during the region, other programs too.");
    const std::size_t shown = std::min(screen.report.notes.size(), screen.limit);
    notes.insert(notes.end(), screen.report.notes.data(), screen.report.notes.data() + shown);
    if (notes.empty()) return;
    screen.terminal.heading("Notes");
    for (const std::string& note : notes) screen.terminal.paragraph(note, Tone::plain, "- ");
    screen.print_left_off(screen.report.notes.size() - shown);
}

}  // namespace

void write_table(const Report& report, const Options& options, std::ostream& out) {
    constexpr std::size_t usual_least_rows = 6;
    constexpr std::size_t usual_hot_spots = 5;
    constexpr std::size_t least_hot_spots = 2;
    const std::size_t least_rows = report.hot.spots.empty() ? usual_least_rows : 4;
    const bool brief =
        !options.full && !options.top && !options.threads && options.sort.empty() && options.regions.empty();
    Screen screen{
        report, options, {out, options}, short_names(report), options.full || options.top ? SIZE_MAX : usual_rows,
        brief};
    Terminal& terminal = screen.terminal;
    terminal.paragraph(fmt::format("{}: {}", run_name(report), run_facts(report)),
                       report.complete ? Tone::bold : Tone::warning);
    for (const std::string& warning : warning_texts(report)) terminal.paragraph(warning, Tone::warning, "Warning: ");
    print_findings(screen);
    if (report.accounting && (report.accounting->team > 0 || report.threads.size() > 1 || report.job))
        print_accounting(screen, report.breakdown());
    terminal.paragraph(own_cost_text(report), Tone::faint);
    if (report.job && report.shows_all_regions()) {
        print_ranks(screen, *report.job);
        print_mpi_calls(screen, *report.job);
    }

    const std::vector<const ThreadLife*> lives = lives_to_show(screen);
    const std::string idle = brief ? idle_threads_text(report) : "";
    // Each table has a blank line and a header, and the last line points to --full.
    std::size_t other_lines =
        terminal.lines_printed() + 2 + (lives.empty() ? 0 : lives.size() + 2) + (idle.empty() ? 1 : 2);
    other_lines += report.notes.empty() ? 0U : 2U;
    for (const std::string& note : report.notes) other_lines += 1 + note.size() / (options.width * 9 / 10);
    const auto room_beside = [&](std::size_t functions) {
        return screen_lines - std::min(screen_lines, other_lines + top_hot_spot_lines(screen, functions));
    };
    std::size_t functions = brief ? usual_hot_spots : usual_rows;
    while (brief && functions > least_hot_spots &&
           room_beside(functions) < std::min(usual_least_rows, report.shown.size()))
        --functions;
    print_top_hot_spots(screen, functions);
    // The tables above have said all that the program's row would.
    const bool has_rows = !(brief && report.job && report.regions.size() == 1);
    const std::size_t left_off = has_rows ? print_regions(screen, std::max(least_rows, room_beside(functions))) : 0;
    screen.print_left_off(left_off);
    print_lives(screen, lives);
    terminal.paragraph(idle, Tone::faint);
    if (options.full || !options.regions.empty()) print_hot_spots_by_region(screen);
    if (!(brief && report.job)) print_spread(screen);
    if (options.full) print_tree(screen);
    for (std::size_t group = 0; group < report.groups.size(); ++group) {
        if (shows_group(screen, report.groups[group])) print_group(screen, group);
    }
    for (const Region* region : screen.regions) {
        if (options.threads) print_threads(screen, *region);
    }
    if (brief && left_off == 0) terminal.paragraph("--full shows every section and row.", Tone::faint);
    print_notes(screen);
}

}  // namespace likwid_auto::report
