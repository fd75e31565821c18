#include "config/machine/architecture.h"

#include <algorithm>
#include <cstdlib>
#include <span>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "config/machine/machine.h"
#include "config/machine/shipped_data.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

/// A line of cpus.txt.
struct KnownCpu {
    Architecture architecture;
    std::vector<std::string> names;
    std::string maker;                          // The vendor, then the family in hexadecimal.
    std::vector<std::pair<long, long>> models;  // Ranges.
    long first_stepping = 0;

    [[nodiscard]] bool has_model(long model) const {
        return std::ranges::any_of(models,
                                   [model](auto range) { return range.first <= model && model <= range.second; });
    }
};

long hexadecimal(std::string_view text) {
    if (const auto number = parse_number<long>(text, 16)) return *number;
    throw InputError(fmt::format("cpus.txt: {} is not a hexadecimal number", in_quotes(text)));
}

KnownCpu parse_cpu(std::string_view line) {
    const auto fields = split(line, '|');
    if (fields.size() != 7 || fields[0].empty() || words(fields[2]).size() < 3)
        throw InputError(fmt::format("cpus.txt: {} does not have the seven fields of a CPU", in_quotes(line)));
    KnownCpu cpu;
    for (const auto name : words(fields[0])) cpu.names.emplace_back(name);
    Architecture& architecture = cpu.architecture;
    architecture = {cpu.names.front(),
                    std::string(fields[1]),
                    {cpu.names.front()},
                    std::string(fields[4]),
                    std::string(fields[6].empty() ? fields[1] : fields[6]),
                    {}};
    for (std::string_view family : words(fields[3])) {
        if (family.starts_with("P:")) architecture.p_core_families.emplace_back(family = family.substr(2));
        architecture.families.emplace_back(family);
    }
    architecture.families.emplace_back("generic");
    const auto identity = words(fields[2]);
    cpu.maker = fmt::format("{} {}", identity[0], identity[1]);
    for (const auto word : std::span(identity).subspan(2)) {
        if (word.starts_with(">=")) {
            cpu.first_stepping = hexadecimal(word.substr(2));
        } else {
            cpu.models.emplace_back(hexadecimal(split(word, '-').front()), hexadecimal(split(word, '-').back()));
        }
    }
    return cpu;
}

const std::vector<KnownCpu>& known_cpus() {
    static const std::vector<KnownCpu> cpus = [] {
        std::vector<KnownCpu> all;
        for (const std::string& line : table_lines("cpus.txt")) all.push_back(parse_cpu(line));
        all.push_back({{"generic", "Unknown CPU", {"generic"}, "", "Unknown CPU", {}}, {"generic"}, "", {}});
        return all;
    }();
    return cpus;
}

std::string normalised(std::string_view name) {
    std::string result = upper(name);
    std::erase_if(result, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
    return result;
}

#if defined(__x86_64__)

/// Uses CPUID, because on older kernels opening /proc/cpuinfo interrupts every CPU and can sleep.
CpuIdentity identify_cpu() {
    unsigned eax = 0;
    unsigned name[3] = {};
    __get_cpuid(0, &eax, &name[0], &name[2], &name[1]);
    CpuIdentity identity{std::string(reinterpret_cast<const char*>(name), sizeof name)};
    __get_cpuid(1, &eax, &name[0], &name[2], &name[1]);
    const unsigned base_family = eax >> 8 & 0xf;
    identity.family = base_family + (base_family == 0xf ? eax >> 20 & 0xff : 0);
    identity.model = (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);
    identity.stepping = eax & 0xf;
    return identity;
}

#else

CpuIdentity identify_cpu() {
    const auto number = [](const char* key) {
        return std::strtol(labelled_value("/proc/cpuinfo", key).c_str(), nullptr, 0);
    };
    return {"arm", number("CPU implementer"), number("CPU part"), 16 * number("CPU variant") + number("CPU revision")};
}

#endif

}  // namespace

bool Architecture::in_family(std::string_view family) const {
    return std::ranges::any_of(families,
                               [wanted = upper(family)](const std::string& own) { return upper(own) == wanted; });
}

Architecture architecture_of(const CpuIdentity& identity) {
    const bool arm = identity.vendor == "arm";
    const std::string maker = fmt::format("{} {:x}", identity.vendor, identity.family);
    for (const KnownCpu& cpu : known_cpus()) {
        if (cpu.maker == maker && cpu.has_model(identity.model) && identity.stepping >= cpu.first_stepping)
            return cpu.architecture;
    }
    Architecture unknown = find_architecture("generic");
    unknown.families.insert(unknown.families.begin(), arm ? "arm" : "other_x86");
    return unknown;
}

Architecture detect_architecture() {
    static const Architecture own = architecture_of(identify_cpu());
    return own;
}

Architecture find_architecture(std::string_view name) {
    std::vector<std::string_view> names;
    for (const KnownCpu& cpu : known_cpus()) {
        if (std::ranges::count(cpu.names, normalised(name), normalised) > 0) return cpu.architecture;
        names.emplace_back(cpu.names.front());
    }
    throw InputError(fmt::format("unknown architecture '{}'; use one of {}", name, fmt::join(names, ", ")));
}

std::vector<Architecture> known_architectures() {
    std::vector<Architecture> architectures;
    for (const KnownCpu& cpu : known_cpus()) architectures.push_back(cpu.architecture);
    return architectures;
}

}  // namespace likwid_auto::config
