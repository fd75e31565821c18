// likwid-auto-report: the command line.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstring>
#include <iostream>
#include <sstream>

#include "config/groups/marker_columns.h"
#include "support/files.h"
#include "support/unicode.h"
#include "tools/report/input/inputs.h"
#include "tools/report/render/outputs.h"
#include "tools/report/report.h"
#include "tools/report/trace/chrome_output.h"
#include "tools/report/watch.h"

namespace likwid_auto::report {
namespace {

constexpr int status_regression = 1;
constexpr int status_bad_input = 2;

constexpr const char* examples = R"(Examples:
  likwid-auto-report likwid-auto-jacobi-n01-4711.txt   what to fix first
  likwid-auto-report results/                          merge all ranks in a directory
  likwid-auto-report --threads --region sweep run.txt  one region, thread by thread
  likwid-auto-report --region sweep run.txt            its hot functions and lines
  likwid-auto-report --html run.html run.txt           a page to open or send
  likwid-auto-report --trace trace.json run.txt        a traced run, for Perfetto
  likwid-auto-report --scaling one/ two/ four/         which region stops it scaling
  likwid-auto-report --watch run.txt                   follow a running job
  likwid-auto-report --diff old.txt new.txt --fail-above 10

Exit status: 0; 1 if --fail-above finds a regression; 2 for bad usage or input.)";

struct Request {
    Options options = options_for(STDOUT_FILENO);
    std::vector<std::string> paths;
    std::vector<std::string> kinds;
    std::vector<std::string> ranks;
    std::vector<std::string> groups;
    std::string architecture;
    std::string html_path;
    std::optional<std::string> trace_path;
    bool diff = false;
    bool scaling = false;
    bool watch = false;
    std::optional<double> limit_percent;
    double interval_s = 1;
};

/// An option that may be repeated takes one value each time, so that it never swallows a path.
CLI::Option* add_list(CLI::App& app, const char* name, std::vector<std::string>& list, const char* type,
                      const std::string& help) {
    return app.add_option(name, list, help)->allow_extra_args(false)->type_name(type);
}

void define_formats(CLI::App& app, Request& request) {
    const auto add = [&](const char* name, Format format, const char* help) {
        return app
            .add_flag_callback(
                name, [&request, format] { request.options.format = format; }, help)
            ->group("Format");
    };
    add("--json", Format::json, "Everything, for scripts");
    add("--csv", Format::csv, "One table: a row per region, or per thread with --threads");
    add("--likwid", Format::likwid, "The tables of likwid-perfctr -m");
    add("-O,--likwid-csv", Format::likwid_csv, "The CSV of likwid-perfctr -m -O");
    add("--folded", Format::folded, "The sampled stacks, as flame-graph tools read them");
    app.add_option("--html", request.html_path, "Write one self-contained page")->type_name("FILE")->group("Format");
    app.add_option("--trace", request.trace_path, "Write a traced run's events in Chrome's format, for Perfetto")
        ->type_name("FILE")
        ->group("Format");
}

/// "parallel, marker, ... and program"
std::string list_of_kinds(std::string_view last_word) {
    std::vector<std::string_view> names;
    for (const auto& kind : core::region_kinds) names.push_back(kind.name);
    return fmt::format("{} {} {}", fmt::join(names.begin() + 1, names.end(), ", "), last_word, names.front());
}

void define_selection(CLI::App& app, Request& request) {
    Options& options = request.options;
    app.option_defaults()->group("What to show");
    add_list(app, "-r,--region", options.regions, "PATTERN", "Only regions whose name holds or matches this");
    add_list(app, "--kind", request.kinds, "KIND", "Only " + list_of_kinds("or") + " regions")->delimiter(',');
    add_list(app, "--rank", request.ranks, "LIST", "Only these ranks, such as 0,4-7")->delimiter(',');
    add_list(app, "--metric", options.metrics, "PATTERN", "Only these events and metrics");
    std::string sort_keys = "time, calls, ";
    for (const auto& wait : core::wait_categories) sort_keys += lower(wait.name) + ", ";
    app.add_option("-s,--sort", options.sort, sort_keys + "overhead, spread, name, or a metric")->type_name("KEY");
    app.add_option("-n,--top", options.top, "Only the first N regions; 0 for all")
        ->type_name("N")
        ->check(CLI::Range(0, INT_MAX).description(""));
    app.add_flag("--full", options.full, "Every section and row, and not only the first screen");
    app.add_flag("-t,--threads", options.threads, "Add a row for each thread");
    app.add_flag("--events", options.events, "Add the events of large groups to their metrics");
    app.add_flag("--stats", options.stats, "LIKWID's STAT tables, even for one thread");
}

void define_options(CLI::App& app, Request& request) {
    app.get_formatter()->column_width(34);
    app.set_version_flag("--version", "likwid-auto-report " LIKWID_AUTO_VERSION);
    app.add_option("PATH", request.paths, "Marker files, profiles or directories of them")->type_name("");
    add_list(app, "-g,--group", request.groups, "GROUP", "The groups or event strings of a marker file from LIKWID");
    app.add_option("--arch", request.architecture, "The architecture of those groups, if it is not this machine's")
        ->type_name("NAME");
    auto* diff = app.add_flag("--diff", request.diff, "Compare two runs: give OLD and NEW as the paths");
    app.add_option("--fail-above", request.limit_percent, "With --diff: status 1 if a region is this much slower")
        ->type_name("PERCENT")
        ->transform(
            [](const std::string& text) { return text.ends_with('%') ? text.substr(0, text.size() - 1) : text; })
        ->needs(diff);
    auto* watch = app.add_flag("--watch", request.watch, "Follow a running job until it ends")->excludes(diff);
    app.add_flag("--scaling", request.scaling, "Compare runs with other thread or rank counts: each path is one")
        ->excludes(diff)
        ->excludes(watch);
    app.add_option("--interval", request.interval_s, "With --watch: how often to look (default 1)")
        ->type_name("SECONDS")
        ->needs(watch);
    define_formats(app, request);
    define_selection(app, request);
}

void add_ranks(std::vector<int>& ranks, const std::string& range) {
    constexpr int most_ranks = 1 << 22;
    const auto ends = split(range, '-');
    const auto number = [&](std::string_view text) {
        const int rank = parse_number<int>(text).value_or(-1);
        if (rank >= 0 && rank <= most_ranks && ends.size() <= 2) return rank;
        throw InputError(fmt::format("--rank: '{}' is no rank or range of ranks, such as 3 or 4-7", range));
    };
    const auto [first, last] = std::minmax({number(ends.front()), number(ends.back())});
    for (int rank = first; rank <= last; ++rank) ranks.push_back(rank);
}

RegionKind kind_named(const std::string& name) {
    const auto* const found = std::ranges::find(core::region_kinds, lower(name), &core::RegionKindInfo::name);
    if (found != core::region_kinds.end()) return found->id;
    throw InputError(fmt::format("--kind: '{}' is none of {}", name, list_of_kinds("and")));
}

void load_marker_groups(Request& request) {
    using enum profile::MarkerWriter;
    const auto cpu =
        request.architecture.empty() ? config::detect_architecture() : config::find_architecture(request.architecture);
    try {
        for (const auto writer : {unknown, first_release, later_release})
            request.options.marker_groups[writer] = config::possible_columns(request.groups, cpu, writer);
    } catch (const InputError& error) {
        throw InputError(std::string("-g: ") + error.what());
    }
}

void complete_request(const CLI::App& app, Request& request) {
    const auto require = [](bool condition, const char* message) {
        if (!condition) throw InputError(message);
    };
    Options& options = request.options;
    std::size_t formats = 0;
    for (const char* name : {"--json", "--csv", "--likwid", "--likwid-csv", "--folded", "--html", "--trace"})
        formats += app.count(name) > 0 ? 1U : 0U;
    if (app.count("--html") > 0) options.format = Format::html;
    require(formats <= 1, "give only one of --json, --csv, --likwid, --likwid-csv, --folded, --html and --trace");
    require(!request.paths.empty(), "give a marker file, a profile or a directory; --help has examples");
    require(!request.diff || request.paths.size() == 2, "--diff takes two paths: OLD and NEW");
    require(!request.diff || formats == 0 || options.format == Format::json,
            "--diff writes a table, or JSON with --json");
    require(!request.scaling || formats == 0 || options.format == Format::json || options.format == Format::html,
            "--scaling writes a table, JSON with --json, or a page with --html");
    require(!request.scaling || (request.ranks.empty() && options.metrics.empty() && options.sort.empty()),
            "--scaling takes whole runs and ranks regions by their loss, so --rank, --metric and --sort do not apply");
    require(request.limit_percent.value_or(0) >= 0, "--fail-above: give a percentage of 0 or more");
    require(request.interval_s >= 0.01 && request.interval_s <= 86400, "--interval: give from 0.01 to 86400 seconds");
    for (const std::string& range : request.ranks) add_ranks(options.ranks, range);
    for (const std::string& name : request.kinds) options.kinds.push_back(kind_named(name));
    if (!request.groups.empty()) load_marker_groups(request);
}

/// If the user forgot the output's name, as in "--html a.txt b.txt", the result a.txt must not be overwritten.
void protect_result(std::string_view flag, std::string_view noun, const std::string& path) {
    if (is_result(path))
        throw InputError(fmt::format("{}: {} is a result; name the {} to write first", flag, path, noun));
}

/// To the file that --html names, or else to stdout.
void deliver(const Request& request, const std::function<void(std::ostream&)>& write) {
    if (request.options.format != Format::html || request.html_path == "-") return write(std::cout);
    protect_result("--html", "page", request.html_path);
    std::ostringstream page;
    write(page);
    write_output_file(request.html_path, page.view());
}

void convert_trace(const Report& report, const std::string& path) {
    protect_result("--trace", "file", path);
    Timeline timeline(report);
    const auto write = [&](const TextSink& out) { write_chrome_trace(report, timeline, out); };
    path == "-" ? write([](std::string_view text) { std::cout << text; }) : stream_output_file(path, write);
    std::cerr << timeline.summary() << '\n' << timeline.alignment().text << '\n';
}

int study_scaling(const Request& request) {
    std::vector<Paths> runs;
    runs.reserve(request.paths.size());
    for (const std::string& path : request.paths) runs.push_back({path});
    deliver(request, [&](std::ostream& out) { write_study(runs, request.options, out); });
    return 0;
}

void show(const Report& report, const Request& request) {
    if (request.trace_path) return convert_trace(report, *request.trace_path);
    if (request.watch && request.options.format == Format::table) {
        std::cout << (isatty(STDOUT_FILENO) == 1 && request.options.progress ? "\033[H\033[2J" : "\n");
    }
    deliver(request, [&](std::ostream& out) { render(report, request.options, out); });
    std::cout.flush();
}

int compare(const Request& request) {
    Options options = request.options;
    if (options.top) options.top = 0;  // A region must not vanish because it left one run's top list.
    const Report before = load_report({request.paths[0]}, options);
    const Report after = load_report({request.paths[1]}, options);
    return write_diff(before, after, request.limit_percent, request.options, std::cout) ? status_regression : 0;
}

int run_request(const Request& request) {
    if (request.diff) return compare(request);
    if (request.scaling) return study_scaling(request);
    const Paths paths(request.paths.begin(), request.paths.end());
    if (request.watch) {
        watch(paths, request.options, request.interval_s, [&](const Report& report) { show(report, request); });
    } else {
        show(load_report(paths, request.options), request);
    }
    return 0;
}

int run_command_line(int argc, char** argv) {
    CLI::App app("Merges the results of likwid-auto or LIKWID, and says where the time goes and what to fix first.",
                 "likwid-auto-report");
    Request request;
    define_options(app, request);
    try {
        app.parse(argc, argv);
        complete_request(app, request);
        const int status = run_request(request);
        if (!std::cout.flush()) throw InputError(fmt::format("cannot write the report: {}", std::strerror(errno)));
        return status;
    } catch (const CLI::CallForHelp&) {
        std::cout << app.help() << examples << '\n';  // As a footer, newer versions of CLI11 would reflow them.
        return 0;
    } catch (const CLI::Success& version) {
        return app.exit(version);
    } catch (const std::exception& error) {
        std::cerr << "likwid-auto-report: " << legible(error.what()) << '\n';
        return status_bad_input;
    }
}

}  // namespace
}  // namespace likwid_auto::report

int main(int argc, char** argv) {
    std::ios::sync_with_stdio(false);
    return likwid_auto::report::run_command_line(argc, argv);
}
