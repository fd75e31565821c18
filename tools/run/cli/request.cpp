// The report uses CLI11, but the launcher cannot. Its released spellings include every unambiguous abbreviation of a
// long option, such as --topo or --gr=MEM, which getopt_long accepts and CLI11 takes for the start of the command.
#include "tools/run/cli/request.h"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <span>

#include "support/text.h"

namespace likwid_auto::run {
namespace {

enum LongOnly : int { cpus = 256, topology, check, measure, explain, arch, settings, likwid, stats, full, mpi, no_mpi };

// "+" stops at the command, whose arguments must reach it untouched. ":" tells a missing value from a wrong option.
constexpr const char* short_options = "+:C:c:g:mOo:s:V:fM:T:aeE:HihvS:t:";
constexpr auto long_options = std::to_array<option>({
    {"group", required_argument, nullptr, 'g'},
    {"marker", no_argument, nullptr, 'm'},
    {"output", required_argument, nullptr, 'o'},
    {"skip", required_argument, nullptr, 's'},
    {"verbose", required_argument, nullptr, 'V'},
    {"force", no_argument, nullptr, 'f'},
    {"info", no_argument, nullptr, 'i'},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, 'v'},
    {"cpus", required_argument, nullptr, cpus},
    {"topology", no_argument, nullptr, topology},
    {"check", no_argument, nullptr, check},
    {"measure", no_argument, nullptr, measure},
    {"explain", no_argument, nullptr, explain},
    {"arch", required_argument, nullptr, arch},
    {"config", required_argument, nullptr, settings},
    {"likwid", no_argument, nullptr, likwid},
    {"stats", no_argument, nullptr, stats},
    {"full", no_argument, nullptr, full},
    {"mpi", no_argument, nullptr, mpi},
    {"no-mpi", no_argument, nullptr, no_mpi},
    {"f", no_argument, nullptr, 'f'},  // It stood for --force before there was --full.
    {nullptr, 0, nullptr, 0},
});

[[noreturn]] void refuse_option(std::string_view word) {
    if (!word.starts_with("--")) {
        throw InputError(fmt::format("unknown option in {}; see likwid-auto --help", in_quotes(word)));
    }
    std::vector<std::string> names;
    for (const auto& known : std::span(long_options).first(long_options.size() - 2)) names.emplace_back(known.name);
    throw InputError(fmt::format("unknown option {}; did you mean --{}?", in_quotes(word),
                                 nearest(word.substr(2, word.find('=') - 2), names)));
}

void choose(Request& request, Action action, const char* argument = "") {
    if (request.action != Action::run && request.action != action) {
        throw InputError("give only one of --cpus, --topology, --check, --explain, -a, -e, -E and -H");
    }
    request.action = action;
    request.argument = argument;
}

void take_option(Request& request, int letter, std::string_view word) {
    switch (letter) {
        case 'C': request.pinned_cpus = optarg; break;
        case 'c': request.measured_cpus = optarg; break;
        case 'g': request.groups.emplace_back(optarg); break;
        case 's': request.skip = optarg; break;
        case 'V': request.verbosity = optarg; break;
        case settings: request.settings_file = optarg; break;
        case 'o': request.report_file = optarg; break;
        case 'O': request.likwid_csv = true; break;
        case likwid: request.likwid_tables = true; break;
        case stats: request.stats = true; break;
        case full: request.full = true; break;
        case mpi: request.mpi = true; break;
        case no_mpi: request.mpi = false; break;
        case arch: request.architecture = optarg; break;
        case measure: request.measure = true; break;
        case cpus: choose(request, Action::cpus, optarg); break;
        case 'i':
        case topology: choose(request, Action::topology); break;
        case check: choose(request, Action::check); break;
        case explain: choose(request, Action::explain); break;
        case 'a': choose(request, Action::groups); break;
        case 'e': choose(request, Action::events); break;
        case 'E': choose(request, Action::events, optarg); break;
        case 'H': choose(request, Action::group_help); break;
        // likwid-perfctr's -m, -f, -M and -T are accepted and ignored: markers always count, the kernel allocates the
        // counter registers, and groups rotate from call to call.
        case 'm':
        case 'f':
        case 'M':
        case 'T': break;
        case 'S': throw InputError("-S: counters follow a command's threads, so there is no stethoscope mode");
        case 't': throw InputError("-t: there is no timeline mode; follow a run with likwid-auto-report --watch");
        case ':': throw InputError(fmt::format("{} needs a value; see likwid-auto --help", word));
        default: refuse_option(word);
    }
}

void check_combination(const Request& request) {
    const bool runs = request.action == Action::run;
    if (request.measure && request.action != Action::check) throw InputError("--measure goes with --check");
    const auto with_architecture = {Action::explain, Action::groups, Action::events, Action::group_help};
    if (!request.architecture.empty() && std::ranges::count(with_architecture, request.action) == 0) {
        throw InputError("--arch goes with --explain, -a, -e, -E or -H");
    }
    if (runs && request.command.empty()) {
        throw InputError("no command to run; try likwid-auto -- ./app, or see likwid-auto --help");
    }
    if (!runs && !request.command.empty()) {
        throw InputError(fmt::format("unexpected {}: this option runs no command{}", in_quotes(request.command.front()),
                                     request.action == Action::cpus ? "; pin with -C" : ""));
    }
    if (request.action == Action::group_help && request.groups.empty()) {
        throw InputError("name a group with -g; likwid-auto -a lists them");
    }
    if (request.pinned_cpus && request.measured_cpus) throw InputError("give either -C or -c");
}

}  // namespace

Request parse_request(int argc, char** argv) {
    Request request;
    for (;;) {
        const std::string_view word = optind < argc ? argv[optind] : "";
        optarg = nullptr;
        const int letter = getopt_long(argc, argv, short_options, long_options.data(), nullptr);
        if (letter == -1) break;
        if (letter == 'h' || letter == 'v') {
            request = {};
            request.action = letter == 'h' ? Action::help : Action::version;
            return request;
        }
        // Refuse an empty value, which usually comes from an unset shell variable, instead of using the default.
        if (optarg != nullptr && trim(optarg).empty()) throw InputError(fmt::format("{} is empty", word));
        take_option(request, letter, word);
    }
    request.command.assign(argv + optind, argv + argc);
    check_combination(request);
    return request;
}

std::string_view usage() {
    return R"(Usage: likwid-auto [OPTION]... [--] COMMAND [ARGUMENT]...
Runs an unmodified program, measures its OpenMP regions, threads and markers,
and prints a report.

What to measure:
  -C CPUS             pin threads to these CPUs: 0-3, S0:0-3, E:N:8:1:2, M:scatter
  -c CPUS             check the list, and measure without pinning
  -g, --group GROUP   a group or an event string; repeat it for several
  -s, --skip MASK     leave unpinned the pthreads whose bits are set (hexadecimal)
      --mpi           time the MPI calls of a program that loads MPI late
      --no-mpi        leave MPI calls untimed
      --config FILE   read settings from FILE instead of ./likwid-auto.yaml
  -V, --verbose 0-3   say more about what the profiler does
  -m, -f, -M, -T      accepted from likwid-perfctr; markers always count

The report:
      --full          every section and row, and not only the first screen
      --likwid        LIKWID's tables
  -O                  LIKWID's CSV
      --stats         LIKWID's STAT tables, even for one thread
  -o, --output FILE   write it to FILE: LIKWID's tables for .txt, JSON for .json,
                      a page for .html, else LIKWID's CSV.
                      %h is the host, %p the pid, %r the rank and %j the job

Questions, with no command:
      --check         what this machine allows, and how to allow more
      --check --measure   also run known kernels, and compare the counts
      --topology, -i  sockets, cores, caches and the domains of CPU expressions
      --cpus CPUS     the list that an expression gives
  -a                  list the groups
  -e, -E TEXT         list the events, or those with TEXT in their names
  -H -g GROUP         describe a group
      --explain -g GROUP  its events' encodings and its formulas
      --arch NAME     answer -a, -e, -H or --explain for another CPU, such as zen4
  -h, --help          this text
  -v, --version       the version

Examples:
  likwid-auto ./app                                  time every region
  likwid-auto -C S0:0-7 -g FLOPS_DP -g MEM -- ./app  pin, and count two groups
  likwid-auto -g cycles,instructions -o run.csv ./app
  likwid-auto mpirun -n 4 ./app                      find the late rank
  mpirun -n 4 likwid-auto -C N ./app                 pin inside each rank's mask

The status is the command's; 2 for bad usage or settings; 126 or 127 if the
command cannot be started. See also: man likwid-auto, likwid-auto-report --help
)";
}

}  // namespace likwid_auto::run
