#include "config/settings/settings_reader.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "config/settings/setting_keys.h"
#include "core/record/launcher_protocol.h"
#include "support/files.h"

namespace likwid_auto::config {
namespace {

constexpr std::string_view our_prefix = "LIKWID_AUTO_";
constexpr std::string_view config_variable = "LIKWID_AUTO_CONFIG";
constexpr std::string_view application_preload_variable = "LIKWID_AUTO_APPLICATION_PRELOAD";
constexpr auto other_variables =
    std::to_array<std::string_view>({config_variable, application_preload_variable, core::run_directory_variable,
                                     core::run_pid_variable, core::run_mode_variable, core::run_threads_variable});

std::string first_set(const Variables& variables, std::initializer_list<std::string_view> names) {
    for (const auto name : names) {
        if (const auto found = variables.find(name); found != variables.end()) return found->second;
    }
    return {};
}

void apply_setting(ReadSettings& result, const SettingKey& key, const SettingValue& value) {
    try {
        key.apply(result.settings, value);
    } catch (const InputError& error) {
        result.problems.push_back(fmt::format("{}: {}", value.origin, error.what()));
    }
}

const SettingKey& nearest_key(std::string_view name) {
    std::vector<std::string> keys;
    for (const auto& key : setting_keys()) keys.emplace_back(key.key);
    return *std::ranges::find(setting_keys(), nearest(name, keys), &SettingKey::key);
}

/// The key that the user most likely meant. It also accepts a variable's name, which people often write in YAML.
const SettingKey& intended_key(std::string_view name) {
    const auto by_variable = std::ranges::find(setting_keys(), upper(name), &SettingKey::variable);
    return by_variable != setting_keys().end() ? *by_variable : nearest_key(name);
}

std::string intended_variable(std::string_view name) {
    // People may guess LIKWID_AUTO_THREADS for LIKWID_THREADS, so also match each key in that spelling.
    std::map<std::string, std::string_view> variable_of{{std::string(config_variable), config_variable}};
    for (const auto& key : setting_keys()) {
        if (key.variable.empty()) continue;
        variable_of[std::string(our_prefix) + upper(key.key)] = key.variable;
        variable_of[std::string(key.variable)] = key.variable;
    }
    std::vector<std::string> spellings;
    spellings.reserve(variable_of.size());
    for (const auto& entry : variable_of) spellings.push_back(entry.first);
    return std::string(variable_of[nearest(name, spellings)]);
}

void apply_entries(ReadSettings& result, const YamlNode& root, std::string_view file) {
    constexpr std::size_t most_problems = 20;
    std::map<std::string_view, int> first_lines;
    for (const auto& entry : root.children) {
        const std::string place = fmt::format("{}:{}", file, entry.line);
        if (result.problems.size() >= most_problems) throw InputError(place + ": too many mistakes");
        const SettingKey& key = intended_key(entry.key);
        if (upper(key.key) != upper(entry.key)) {
            result.problems.push_back(
                fmt::format("{}: unknown key {}; did you mean {}?", place, in_quotes(entry.key), key.key));
        } else if (const auto [first, is_new] = first_lines.emplace(key.key, entry.line); !is_new) {
            result.problems.push_back(
                fmt::format("{}: {} is already set on line {}; keep one", place, key.key, first->second));
        } else if (entry.kind != YamlNode::Kind::nothing) {
            apply_setting(result, key, {entry, file, fmt::format("{}: {}", place, key.key)});
        }
    }
}

/// Returns "likwid-auto.yaml" if it exists and this user owns it. In a shared directory, someone else's file must not
/// choose where our output goes.
std::string own_default_file(ReadSettings& result) {
    constexpr const char* name = "likwid-auto.yaml";
    struct stat link {};
    struct stat target {};
    if (lstat(name, &link) != 0) return {};
    if (link.st_uid == geteuid() && (stat(name, &target) != 0 || target.st_uid == geteuid())) return name;
    result.warnings.push_back(
        fmt::format("./{} is ignored, because another user owns it; to use it, name it in {}", name, config_variable));
    return {};
}

void apply_file(ReadSettings& result, const Variables& variables) {
    const std::string named = first_set(variables, {config_variable});
    const std::string file = named.empty() ? own_default_file(result) : named;
    if (file.empty()) return;
    try {
        apply_yaml(result, read_text_file(file, max_yaml_bytes), file);
    } catch (const InputError& error) {
        result.problems.push_back(named.empty() ? error.what() : fmt::format("{}: {}", config_variable, error.what()));
    }
}

void apply_variables(ReadSettings& result, const Variables& variables) {
    for (const auto& [name, text] : variables) {
        const auto key = std::ranges::find(setting_keys(), name, &SettingKey::variable);
        if (key != setting_keys().end()) {
            apply_setting(result, *key, {{YamlNode::Kind::scalar, 0, {}, text, {}}, {}, name});
        } else if (name.starts_with(our_prefix) && std::ranges::count(other_variables, name) == 0) {
            result.problems.push_back(
                fmt::format("unknown variable {}; did you mean {}?", in_quotes(name), intended_variable(name)));
        }
    }
}

void apply_run_mode(Settings& settings, std::string_view mode) {
    settings.cpus_are_explicit = !mode.empty();
    if (mode != core::likwid_markers_mode && mode != core::pinning_only_mode) return;
    settings.stands_in_for_likwid = true;
    settings.columns = Columns::likwid;
    settings.sampling_hz = 0;
    if (mode != core::pinning_only_mode) return;
    settings.pins_only = settings.paused = settings.silent = true;
    settings.events = {"OS"};
    settings.output = Settings().output;
}

void describe_launch(Settings& settings, const Variables& variables) {
    apply_run_mode(settings, first_set(variables, {core::run_mode_variable}));
    const std::string preload = first_set(variables, {application_preload_variable, "LD_PRELOAD"});
    settings.under_likwid = variables.contains("LIKWID_HWTHREADS") || preload.find("liblikwidpin") != std::string::npos;

    settings.asked_threads = parse_number<int>(first_set(variables, {core::run_threads_variable}));
    settings.rank = find_rank(variables);
    // Flux runs many jobs inside one of another batch system's.
    settings.job =
        first_set(variables, {"FLUX_JOB_ID", "PBS_JOBID", "SLURM_JOB_ID", "SLURM_JOBID", "LOADL_STEP_ID", "LSB_JOBID",
                              "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID", "MPIRUN_ID"});
    std::ranges::replace(settings.job, '/', '_');  // It goes into file names.
}

}  // namespace

Variables to_variables(const std::vector<std::string>& assignments) {
    Variables variables;
    for (const std::string_view text : assignments) {
        const auto equals = text.find('=');
        if (equals == 0 || equals == std::string_view::npos) continue;
        const auto value = trim(text.substr(equals + 1));
        if (!value.empty()) variables.emplace(text.substr(0, equals), value);
    }
    return variables;
}

Variables current_variables() {
    std::vector<std::string> assignments;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) assignments.emplace_back(*entry);
    return to_variables(assignments);
}

std::optional<int> find_rank(const Variables& variables) {
    // MPI's variables come first: under mpirun inside a Slurm allocation, SLURM_PROCID numbers mpirun's daemons.
    std::string text = first_set(variables, {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "MV2_COMM_WORLD_RANK",
                                             "PMI_ID", "FLUX_TASK_RANK"});
    // sbatch also sets SLURM_PROCID for the batch script, which is no rank of anything.
    const bool in_script = first_set(variables, {"ENVIRONMENT"}) == "BATCH" && !variables.contains("SLURM_STEP_ID");
    if (text.empty() && !in_script) text = first_set(variables, {"SLURM_PROCID"});
    const auto rank = parse_number<int>(text);
    return rank >= 0 ? rank : std::nullopt;
}

void apply_yaml(ReadSettings& result, std::string_view text, std::string_view file) {
    try {
        const YamlNode root = parse_yaml(text, file);
        if (root.kind != YamlNode::Kind::map && root.kind != YamlNode::Kind::nothing) {
            throw InputError(fmt::format("{}:{}: expected lines like \"threads: 0-3\", with a blank after the colon",
                                         file, root.line));
        }
        apply_entries(result, root, file);
    } catch (const InputError& error) {
        result.problems.emplace_back(error.what());
    }
}

ReadSettings read_settings(const Variables& variables) {
    ReadSettings result;
    apply_file(result, variables);
    apply_variables(result, variables);
    describe_launch(result.settings, variables);
    return result;
}

}  // namespace likwid_auto::config
