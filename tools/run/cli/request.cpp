// The report uses CLI11, but the launcher cannot. Its released spellings include every unambiguous abbreviation of a
// long option, such as --topo or --gr=MEM, which getopt_long accepts and CLI11 takes for the start of the command.
#include "tools/run/cli/request.h"

#include <getopt.h>
#include <linux/mempolicy.h>

#include <algorithm>
#include <array>
#include <span>

#include "support/text.h"
#include "tools/run/cli/messages.h"

namespace likwid_auto::run {
namespace {

enum LongOnly : int {
    cpus = 256,
    topology,
    check,
    measure,
    explain,
    arch,
    settings,
    likwid,
    stats,
    full,
    mpi,
    no_mpi,
    execpid,
    trace,
    scale,
    repeat
};

// "+" stops at the command, whose arguments must reach it untouched. ":" tells a missing value from a wrong option.
constexpr const char* short_options = "+:C:c:g:mOo:s:V:fM:T:aeE:HihvS:t:qp";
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
    {"quiet", no_argument, nullptr, 'q'},
    {"execpid", no_argument, nullptr, execpid},
    {"trace", no_argument, nullptr, trace},
    {"scale", required_argument, nullptr, scale},
    {"repeat", required_argument, nullptr, repeat},
    // These abbreviations were released before there were --full, --execpid and --trace.
    {"t", no_argument, nullptr, topology},
    {"f", no_argument, nullptr, 'f'},
    {"e", no_argument, nullptr, explain},
    {"ex", no_argument, nullptr, explain},
    {nullptr, 0, nullptr, 0},
});

// likwid-pin has other meanings for -c, -i, -m and -S.
constexpr const char* pin_short_options = "+:C:c:s:V:d:imSqphv";
constexpr auto pin_long_options = std::to_array<option>({
    {"skip", required_argument, nullptr, 's'},
    {"verbose", required_argument, nullptr, 'V'},
    {"sweep", no_argument, nullptr, 'S'},
    {"quiet", no_argument, nullptr, 'q'},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, 'v'},
    {nullptr, 0, nullptr, 0},
});

std::span<const option> long_options_of(Name name) {
    return name == Name::likwid_pin ? std::span<const option>(pin_long_options) : long_options;
}

const char* spelling(Name name) {
    return name == Name::likwid_auto ? "likwid-auto" : name == Name::likwid_perfctr ? "likwid-perfctr" : "likwid-pin";
}

Name name_of(std::string_view path) {
    for (const Name name : {Name::likwid_perfctr, Name::likwid_pin}) {
        if (path.substr(path.rfind('/') + 1) == spelling(name)) return name;
    }
    return Name::likwid_auto;
}

[[noreturn]] void refuse_option(Name name, std::string_view word) {
    if (!word.starts_with("--"))
        throw InputError(fmt::format("unknown option in {}; see {} --help", in_quotes(word), spelling(name)));
    std::vector<std::string> names;
    for (const option& known : long_options_of(name)) {
        if (known.name != nullptr && std::string_view(known.name).size() > 2) names.emplace_back(known.name);
    }
    throw InputError(fmt::format("unknown option {}; did you mean --{}?", in_quotes(word),
                                 nearest(word.substr(2, word.find('=') - 2), names)));
}

/// A time as LIKWID writes it: 2s, 500ms or 900us.
double parse_seconds(std::string_view flag, std::string_view text) {
    const std::string time = lower(trim(text));
    for (const auto& [unit, seconds] : {std::pair<std::string_view, double>{"us", 1e-6}, {"ms", 1e-3}, {"s", 1}}) {
        if (!time.ends_with(unit)) continue;
        const double value =
            parse_number<double>(trim(time.substr(0, time.size() - unit.size()))).value_or(0) * seconds;
        if (value >= 99e-6 && value <= 1e6) return value;
    }
    throw InputError(
        fmt::format("{}: {} is not a time of 100us or more with its unit, such as 2s or 500ms", flag, in_quotes(text)));
}

int parse_count(std::string_view flag, std::string_view text, int most) {
    const int count = parse_number<int>(trim(text)).value_or(0);
    if (count >= 1 && count <= most) return count;
    throw InputError(fmt::format("{}: {} is not a whole number from 1 to {}", flag, in_quotes(text), most));
}

std::vector<int> parse_scale(std::string_view list) {
    constexpr int most_threads = 1 << 20;
    std::vector<int> counts;
    for (const std::string_view word : split(list, ',')) {
        const int count = parse_count("--scale", word, most_threads);
        if (std::ranges::count(counts, count) > 0)
            throw InputError(fmt::format("--scale: {} is there twice; --repeat repeats the runs", count));
        counts.push_back(count);
    }
    if (counts.size() < 2) throw InputError("--scale: give two or more thread counts, such as 1,2,4");
    return counts;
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
        case 'q': request.quiet = true; break;
        case 't': request.timeline_s = parse_seconds("-t", optarg); break;
        case 'p': choose(request, Action::domains); break;
        case 'm': request.markers = true; break;
        case trace: request.trace = true; break;
        case scale: request.scale = parse_scale(optarg); break;
        case repeat: request.repeats = parse_count("--repeat", optarg, 1000); break;
        case execpid: request.command_only = true; break;
        // likwid-perfctr's -f, -M and -T are accepted and ignored: the kernel allocates the counter registers, and
        // groups take turns by themselves.
        case 'f':
        case 'M':
        case 'T': break;
        case 'S':
            if (request.name == Name::likwid_auto)
                throw InputError(
                    "-S: counters follow a command's threads; lib/likwid-auto/bin/likwid-perfctr has a stethoscope "
                    "mode");
            request.stethoscope = true;
            request.command = {"sleep", fmt::format("{:f}", parse_seconds("-S", optarg))};
            break;
        case ':': throw InputError(fmt::format("{} needs a value; see {} --help", word, spelling(request.name)));
        default: refuse_option(request.name, word);
    }
}

void take_pin_option(Request& request, int letter, std::string_view word) {
    switch (letter) {
        case 'c': request.pinned_cpus = optarg; break;
        case 'd': request.delimiter = optarg; break;
        case 'i': request.memory_policy = MPOL_INTERLEAVE; break;
        case 'm': request.memory_policy = MPOL_BIND; break;
        case 'S': say("-S has no effect: memory and caches are not swept"); break;
        default: take_option(request, letter, word);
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
        throw InputError(fmt::format("no command to run; try {0} -- ./app, or see {0} --help", spelling(request.name)));
    }
    if (!runs && !request.command.empty()) {
        throw InputError(fmt::format("unexpected {}: this option runs no command{}", in_quotes(request.command.front()),
                                     request.action == Action::cpus ? "; pin with -C" : ""));
    }
    if (request.action == Action::group_help && request.groups.empty()) {
        throw InputError("name a group with -g; likwid-auto -a lists them");
    }
    if (request.repeats && request.scale.empty()) throw InputError("--repeat goes with --scale");
    if ((request.trace || !request.scale.empty()) && (!runs || request.name != Name::likwid_auto))
        throw InputError("--trace and --scale are for a command that likwid-auto runs");
    if (!request.scale.empty() && request.timeline_s) throw InputError("give either --scale or -t");
    if (request.pinned_cpus && request.measured_cpus) throw InputError("give either -C or -c");
}

}  // namespace

Request parse_request(int argc, char** argv) {
    Request request;
    request.name = name_of(argc > 0 ? argv[0] : "");
    const bool is_pin = request.name == Name::likwid_pin;
    for (;;) {
        const std::string_view word = optind < argc ? argv[optind] : "";
        optarg = nullptr;
        const int letter = getopt_long(argc, argv, is_pin ? pin_short_options : short_options,
                                       long_options_of(request.name).data(), nullptr);
        if (letter == -1) break;
        if (letter == 'h' || letter == 'v') {
            const Name name = request.name;
            request = {};
            request.name = name;
            request.action = letter == 'h' ? Action::help : Action::version;
            return request;
        }
        // Refuse an empty value, which usually comes from an unset shell variable, instead of using the default.
        if (optarg != nullptr && trim(optarg).empty() && letter != 'd')
            throw InputError(fmt::format("{} is empty", word));
        (is_pin ? take_pin_option : take_option)(request, letter, word);
    }
    if (request.stethoscope && optind < argc) throw InputError("-S runs no command; give either of the two");
    if (!request.stethoscope) request.command.assign(argv + optind, argv + argc);
    if (is_pin && request.action == Action::run && !request.pinned_cpus) request.pinned_cpus = "N";
    check_combination(request);
    return request;
}

}  // namespace likwid_auto::run
