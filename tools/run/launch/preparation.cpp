#include "tools/run/launch/preparation.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <set>

#include "config/machine/cpu_expression.h"
#include "config/plan/runtime_binding.h"
#include "core/base/text_buffer.h"
#include "core/model/job_launchers.h"
#include "core/record/launcher_protocol.h"
#include "support/files.h"
#include "tools/run/cli/messages.h"
#include "tools/run/launch/executable.h"

namespace likwid_auto::run {
namespace {

namespace fs = std::filesystem;

bool same_as_variable(const std::string& expression, const std::vector<int>& cpus) {
    try {
        const config::CpuList list = config::resolve_cpus(expression, config::current_affinity());
        return list.cpus == cpus && list.warnings.empty();
    } catch (const InputError&) {
        return false;
    }
}

/// The value of LIKWID_THREADS for -C. If the expression means the same there, it is passed on unresolved, so that each
/// rank of a command such as mpirun resolves it inside its own mask. Otherwise it is the resolved list.
std::string threads_variable(const std::string& expression, const std::vector<int>& cpus) {
    std::set<int> seen;
    for (const int cpu : cpus) {
        if (seen.insert(cpu).second) continue;
        throw InputError(fmt::format("-C: {} gives CPU {} twice; to let threads share a CPU, set LIKWID_THREADS",
                                     in_quotes(expression), cpu));
    }
    return same_as_variable(expression, cpus) ? expression : config::format_number_list(cpus);
}

void assign(const char* variable, const std::string& value) { setenv(variable, value.c_str(), 1); }

/// Keeps the OpenMP runtime from pinning against -C.
void remove_runtime_binding(const Request& request) {
    const config::Variables variables = config::current_variables();
    std::string binding = config::runtime_binding(variables, {.gnu = true});
    if (binding.empty()) binding = config::runtime_binding(variables, {.llvm = true});
    if (binding.empty()) return;
    for (const char* name : config::binding_variables) unsetenv(name);
    if (!request.quiet && environment("LIKWID_SILENT").empty() && config::find_rank(variables).value_or(0) == 0)
        say(fmt::format("the CPU list wins over {}, so the command runs without OpenMP's variables for pinning",
                        binding));
}

void export_pinning(const Request& request) {
    const std::vector<int> cpus = cpus_of_flag(request.name == Name::likwid_pin ? "-c" : "-C", *request.pinned_cpus);
    if (request.action != Action::run) return;
    remove_runtime_binding(request);
    const std::string threads = request.name == Name::likwid_pin ? "" : threads_variable(*request.pinned_cpus, cpus);
    if (request.name == Name::likwid_auto) return assign("LIKWID_THREADS", threads);
    // As under LIKWID, the command starts on these CPUs. That also holds a program into which nothing can be preloaded.
    assign("LIKWID_THREADS", fmt::to_string(fmt::join(cpus, ",")));
    if (environment("OMP_NUM_THREADS").empty()) assign("OMP_NUM_THREADS", std::to_string(cpus.size()));
    if (request.memory_policy)
        config::set_memory_policy(config::load_topology(config::Discovery::quick), *request.memory_policy, cpus);
    core::CpuMask mask;
    for (const int cpu : cpus) mask.add(static_cast<std::size_t>(cpu));
    if (!mask.apply_to_this_thread())
        throw InputError(fmt::format("cannot move to those CPUs: {}", std::strerror(errno)));
}

const char* run_mode(const Request& request) {
    if (request.name == Name::likwid_perfctr) return core::likwid_markers_mode;
    // A script may set up the markers' variables itself, and use likwid-pin only to pin.
    const bool has_marker_settings = !environment("LIKWID_EVENTS").empty() && !environment("LIKWID_FILEPATH").empty();
    if (request.name == Name::likwid_pin && !has_marker_settings) return core::pinning_only_mode;
    return request.pinned_cpus ? core::explicit_cpus_mode : nullptr;
}

void rename_origin(config::Planned& planned, std::string_view variable, std::string_view flag) {
    for (auto* messages : {&planned.problems, &planned.warnings}) {
        for (auto& message : *messages) {
            if (message.starts_with(variable)) message.replace(0, variable.size(), flag);
        }
    }
}

std::string prepended(const char* variable, const std::string& entry) {
    const std::string rest(environment(variable));
    return rest.empty() ? entry : entry + ':' + rest;
}

}  // namespace

std::vector<int> cpus_of_flag(std::string_view flag, const std::string& expression) {
    const config::Topology topology = config::load_own_topology(config::Discovery::quick);
    try {
        config::CpuList list = config::resolve_cpus(expression, topology, config::PlainNumbers::logical_in_mask);
        for (const auto& warning : list.warnings) say(fmt::format("{}: {}", flag, warning));
        return std::move(list.cpus);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}: {}", flag, in_quotes(expression), error.what()));
    }
}

void export_flags(const Request& request) {
    if (request.action == Action::domains) return;
    if (request.pinned_cpus) export_pinning(request);
    if (request.measured_cpus && !request.timeline_s && request.name == Name::likwid_auto)
        std::ignore = cpus_of_flag("-c", *request.measured_cpus);
    unsetenv(core::run_mode_variable);
    if (const char* mode = run_mode(request)) assign(core::run_mode_variable, mode);
    if (request.trace) assign("LIKWID_AUTO_TRACE", "1");
    if (request.quiet) assign("LIKWID_SILENT", "1");
    if (!request.groups.empty()) assign("LIKWID_EVENTS", fmt::to_string(fmt::join(request.groups, "|")));
    if (request.skip) assign("LIKWID_SKIP", *request.skip);
    if (request.verbosity) assign("LIKWID_DEBUG", *request.verbosity);
    if (request.settings_file) assign("LIKWID_AUTO_CONFIG", *request.settings_file);
    // Make the path absolute, since a script may change directory before it starts the program.
    const auto file = trim(environment("LIKWID_AUTO_CONFIG"));
    if (!file.empty()) assign("LIKWID_AUTO_CONFIG", fs::absolute(file));
}

config::Planned plan_run(const Request& request) {
    config::Planned planned = config::make_plan(config::current_affinity());
    if (request.pinned_cpus) rename_origin(planned, "LIKWID_THREADS", "-C");
    if (!request.groups.empty()) rename_origin(planned, "LIKWID_EVENTS", "-g");
    if (request.skip) rename_origin(planned, "LIKWID_SKIP", "-s");
    if (request.verbosity) rename_origin(planned, "LIKWID_DEBUG", "-V");
    if (request.settings_file) rename_origin(planned, "LIKWID_AUTO_CONFIG", "--config");
    return planned;
}

bool wants_mpi(const Request& request, const config::Settings& settings) {
    if (request.mpi) return *request.mpi;
    // Only mpirun, taskset or the like knows which of its words is the program, so all that name one are looked at.
    constexpr std::size_t most_words = 256;
    const std::span words = std::span(request.command).first(std::min(request.command.size(), most_words));
    const auto is_launcher = [](const std::string& word) { return core::is_job_launcher(core::base_name(word)); };
    const bool is_job = settings.rank || std::ranges::any_of(words, is_launcher);
    std::vector<std::string> programs;
    for (const std::string& word : words) {
        std::string file = find_on_path(word);
        if (is_launcher(word) || access(file.c_str(), X_OK) != 0) continue;
        if (inspect(file, Also::nothing).links_mpi) return true;
        programs.push_back(std::move(file));
    }
    const auto probes = [](const std::string& file) { return inspect(file, Also::constants).probes_mpi; };
    return is_job && std::ranges::none_of(programs, probes);
}

Assignments preload_variables(bool with_mpi) {
    const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
    if (folder.string().find(':') != std::string::npos) {
        throw InputError(fmt::format("the loader cannot take a path with a colon; move {}", folder.string()));
    }
    // LD_PRELOAD cannot hold a path with a blank, so give only the file names there, and the folder in LD_LIBRARY_PATH.
    const bool has_blank = folder.string().find(' ') != std::string::npos;
    const auto entry = [&](const char* name) {
        const fs::path library = folder / name;
        if (!fs::exists(library))
            throw InputError(fmt::format("{} is missing; bin/ and lib/ must stay side by side", library.string()));
        return has_blank ? name : library.string();
    };
    const std::string libraries = entry("liblikwid_auto.so") + (with_mpi ? ':' + entry("liblikwid_auto_mpi.so") : "");
    Assignments variables{{"LD_PRELOAD", prepended("LD_PRELOAD", libraries)}};
    if (has_blank) variables.emplace_back("LD_LIBRARY_PATH", prepended("LD_LIBRARY_PATH", folder));
    return variables;
}

void check_creatable(std::string_view setting, const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
        throw InputError(fmt::format("{}: {} is a directory; add a file name", setting, path.string()));
    }
    if (is_stream(path) || fs::is_other(path, ignored)) {
        throw InputError(fmt::format("{}: {} is not a regular file; choose another path", setting, path.string()));
    }
    const fs::path folder = fs::absolute(path).parent_path();
    if (access((folder / ".").c_str(), W_OK) != 0) {
        throw InputError(fmt::format("{}: cannot write in {}: {}; create it, or choose another path", setting,
                                     folder.string(), std::strerror(errno)));
    }
}

}  // namespace likwid_auto::run
