#include "config/events/pmu.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <map>

#include "config/machine/cpu_expression.h"
#include "config/machine/machine.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

/// The kernel gives a `cpus` file to the core PMUs of Arm and of hybrid x86, and to no others.
bool is_core_pmu(const std::filesystem::path& directory) {
    std::error_code ignored;
    return directory.filename() == "cpu" || exists(directory / "cpus", ignored);
}

Pmu read_pmu(const std::filesystem::path& directory) {
    Pmu pmu{directory.filename(), directory, 0, is_core_pmu(directory), {}};
    pmu.type = static_cast<std::uint32_t>(parse_event_number(first_line(directory / "type")));
    if (!pmu.core) pmu.cpus = read_kernel_cpus(directory / "cpumask");
    return pmu;
}

/// The bits that a field occupies, such as "config:0-7,32-35". Empty if the PMU has no such field.
std::string field_layout(const Pmu& pmu, const std::string& field) {
    if (field == "config" || field == "config1" || field == "config2") return field + ":0-63";
    if (!pmu.directory.empty()) return first_line(pmu.directory / "format" / field);
    // Without sysfs, assume x86's event select register, so that --explain still works for cpu/.../.
    static const std::map<std::string, std::string> usual = {{"event", "config:0-7,32-35"}, {"umask", "config:8-15"},
                                                             {"edge", "config:18"},         {"any", "config:21"},
                                                             {"inv", "config:23"},          {"cmask", "config:24-31"}};
    return pmu.core && usual.contains(field) ? usual.at(field) : "";
}

void set_field(core::Encoding& encoding, std::string_view layout, std::uint64_t value, std::string_view term) {
    const auto pieces = split(layout, ':');
    const std::map<std::string_view, std::uint64_t*> words = {
        {"config", &encoding.config}, {"config1", &encoding.config1}, {"config2", &encoding.config2}};
    if (!words.contains(pieces.front())) throw InputError(fmt::format("the field of '{}' is not supported", term));
    std::uint64_t& word = *words.at(pieces.front());
    for (const int bit : parse_number_list(pieces.back())) {
        if (bit >= 64) break;
        word = (word & ~(std::uint64_t{1} << bit)) | ((value & 1) << bit);
        value >>= 1;
    }
    if (value != 0) throw InputError(fmt::format("the value of '{}' is too large for its field", term));
}

[[noreturn]] void refuse_term(const Pmu& pmu, const std::string& key) {
    auto valid = named_events(pmu);
    if (!pmu.directory.empty()) std::ranges::copy(names_in(pmu.directory / "format"), std::back_inserter(valid));
    valid.emplace_back("config");
    throw InputError(fmt::format("the PMU {} has no event or field '{}' here; the nearest is '{}'", pmu.name, key,
                                 nearest(key, valid)));
}

void apply_terms(PmuEvent& event, std::string_view terms, bool may_name_event) {
    for (const auto term : split(terms, ',')) {
        const auto pieces = split(term, '=');
        const std::string key = lower(pieces.front());
        if (key.empty() || pieces.size() > 2) throw InputError(fmt::format("'{}' is not field=value", term));
        // Skip perf's name=LABEL, and sysfs's field=?, which marks a value that the user has to give.
        if (key == "name" || pieces.back() == "?") continue;
        if (const auto layout = field_layout(event.pmu, key); !layout.empty()) {
            set_field(event.encoding, layout, pieces.size() == 2 ? parse_event_number(pieces.back()) : 1, term);
            continue;
        }
        if (!may_name_event || pieces.size() == 2 || event.pmu.directory.empty()) refuse_term(event.pmu, key);
        const auto definition = first_line(event.pmu.directory / "events" / key);
        if (definition.empty()) refuse_term(event.pmu, key);
        apply_terms(event, definition, false);
        const auto scale = first_line(event.pmu.directory / "events" / (key + ".scale"));
        event.scale = parse_number<double>(scale).value_or(1);
        event.unit = first_line(event.pmu.directory / "events" / (key + ".unit"));
    }
}

}  // namespace

std::vector<int> read_kernel_cpus(const std::filesystem::path& file) {
    const std::string list = first_line(file);
    return list.empty() ? std::vector<int>{} : parse_number_list(list);
}

int socket_of(const std::filesystem::path& root, int cpu) {
    const auto file = root / fmt::format("sys/devices/system/cpu/cpu{}/topology/physical_package_id", cpu);
    return std::max(parse_number<int>(first_line(file)).value_or(0), 0);
}

std::vector<std::string> names_in(const std::filesystem::path& directory) {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory, error); !error && entry != end(entry);
         entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    std::ranges::sort(names);
    return names;
}

std::filesystem::path pmu_directory(const std::filesystem::path& root, const std::string& name) {
    return root / "sys/bus/event_source/devices" / name;
}

std::vector<std::string> pmu_names(const std::filesystem::path& root) {
    return root.empty() ? std::vector<std::string>{} : names_in(pmu_directory(root, ""));
}

std::string_view without_instance(std::string_view pmu) {
    const auto stem = pmu.substr(0, pmu.find_last_not_of("0123456789") + 1);
    return stem.ends_with('_') ? stem.substr(0, stem.size() - 1) : stem;
}

std::vector<Pmu> find_pmus(const std::filesystem::path& root, std::string_view name) {
    const std::string wanted = upper(name);
    std::vector<Pmu> pmus;
    for (const auto& candidate : pmu_names(root)) {
        const std::string whole = upper(candidate);
        if (whole == wanted || without_instance(whole) == wanted)
            pmus.push_back(read_pmu(pmu_directory(root, candidate)));
    }
    std::ranges::stable_sort(pmus, {}, [](const Pmu& pmu) { return pmu.name.size(); });
    return pmus;
}

std::vector<Pmu> core_pmus(const std::filesystem::path& root) {
    std::vector<Pmu> pmus;
    for (const auto& name : pmu_names(root)) {
        if (name.starts_with("uncore_") || !is_core_pmu(pmu_directory(root, name))) continue;
        // A kind of core that is switched off keeps its PMU, with no CPUs.
        if (name != "cpu" && first_line(pmu_directory(root, name) / "cpus").empty()) continue;
        pmus.push_back(read_pmu(pmu_directory(root, name)));
    }
    return pmus;
}

std::vector<std::string> named_events(const Pmu& pmu) {
    if (pmu.directory.empty()) return {};
    auto names = names_in(pmu.directory / "events");
    std::erase_if(names, [](const std::string& name) { return name.find('.') != std::string::npos; });
    return names;
}

bool has_event(const std::filesystem::path& directory, std::string_view name) {
    return !first_line(directory / "events" / lower(name)).empty();
}

PmuEvent encode_terms(const Pmu& pmu, std::string_view terms) {
    PmuEvent event{pmu, {.type = pmu.type, .exclude_kernel = pmu.core, .user_read = pmu.core}};
    apply_terms(event, terms, true);
    return event;
}

std::uint64_t parse_event_number(std::string_view text, int base) {
    std::string_view digits = text;
    if (digits.starts_with("0x") || digits.starts_with("0X")) {
        digits.remove_prefix(2);
        base = 16;
    }
    if (const auto value = parse_number<std::uint64_t>(digits, base)) return *value;
    throw InputError(fmt::format("{} is not a {}number of 64 bits", in_quotes(text), base == 16 ? "hexadecimal " : ""));
}

}  // namespace likwid_auto::config
