#include "config/machine/architecture.h"

#include <algorithm>
#include <cstdlib>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "config/machine/machine.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

struct KnownCpu {
    std::string_view names;  // Separated by blanks. The first is LIKWID's short name.
    std::string_view label;
    std::string_view families;
    std::string_view libpfm_pmu;
    std::string_view maker;   // The vendor, then the family in hexadecimal.
    std::string_view models;  // Hexadecimal, with ranges.
    long first_stepping = 0;
};

// The first match wins. Model ranges follow the Linux kernel's arch/x86/kernel/cpu/amd.c and pmu-events map files.
constexpr KnownCpu known_cpus[] = {
    {"zen", "AMD Zen", "amd", "amd64_fam17h_zen1", "AuthenticAMD 17", "00-2f"},
    {"zen2 rome", "AMD Zen 2", "zen2_zen3 amd", "amd64_fam17h_zen2", "AuthenticAMD 17", "30-ff"},
    {"zen3 milan", "AMD Zen 3", "zen2_zen3 amd", "amd64_fam19h_zen3", "AuthenticAMD 19", "00-0f 20-5f"},
    {"zen4 genoa", "AMD Zen 4", "zen4_up amd", "amd64_fam19h_zen4", "AuthenticAMD 19", "10-1f 60-9f"},
    {"zen4c bergamo", "AMD Zen 4c", "zen4 zen4_up amd", "amd64_fam19h_zen4", "AuthenticAMD 19", "a0-af"},
    {"zen5 turin", "AMD Zen 5", "zen4_up amd", "amd64_fam1ah_zen5", "AuthenticAMD 1a", "00-2f 40-4f 60-7f"},
    {"haswell", "Intel Haswell", "intel", "hsw", "GenuineIntel 6", "3c 45 46"},
    {"haswellEP", "Intel Haswell EP", "intel", "hsw_ep", "GenuineIntel 6", "3f"},
    {"broadwell", "Intel Broadwell", "intel", "bdw", "GenuineIntel 6", "3d 47"},
    {"broadwellEP", "Intel Broadwell EP", "intel", "bdw_ep", "GenuineIntel 6", "4f"},
    {"broadwellD", "Intel Broadwell D", "intel", "bdw", "GenuineIntel 6", "56"},
    {"skylake", "Intel Skylake", "intel", "skl", "GenuineIntel 6", "4e 5e 8e 9e a5 a6"},
    {"CLX cascadelakeX", "Intel Cascade Lake SP", "skylakeX xeon intel", "clx", "GenuineIntel 6", "55", 5},
    {"skylakeX SKX", "Intel Skylake SP", "xeon intel", "skx", "GenuineIntel 6", "55"},
    {"ICL", "Intel Ice Lake", "intel_slots intel", "icl", "GenuineIntel 6", "7d 7e"},
    {"TGL", "Intel Tiger Lake", "intel_slots intel", "icl", "GenuineIntel 6", "8c 8d"},
    {"RKL", "Intel Rocket Lake", "intel_slots intel", "icl", "GenuineIntel 6", "a7"},
    {"ICX icelakeX", "Intel Ice Lake SP", "xeon intel_slots intel", "icx", "GenuineIntel 6", "6a 6c"},
    {"SPR sapphirerapids", "Intel Sapphire Rapids", "xeon intel_slots intel", "spr", "GenuineIntel 6", "8f"},
    {"EMR emeraldrapids", "Intel Emerald Rapids", "SPR xeon intel_slots intel", "spr", "GenuineIntel 6", "cf"},
    {"GNR", "Intel Granite Rapids", "intel_slots intel", "gnr", "GenuineIntel 6", "ad"},
    {"SRF", "Intel Sierra Forest", "intel", "", "GenuineIntel 6", "af"},
    {"knl", "Intel Xeon Phi", "intel", "knl", "GenuineIntel 6", "57 85"},
    {"arm8", "Arm Cortex-A", "arm", "", "arm 41", "d03 d07-d09 d0b"},
    {"arm8_n1 neoverse-n1 n1", "Arm Neoverse N1", "neoverse arm", "arm_n1", "arm 41", "d0c"},
    {"arm8_v1 neoverse-v1 v1", "Arm Neoverse V1", "neoverse_v neoverse arm", "arm_v1", "arm 41", "d40"},
    {"nvidia_grace arm8_v2 neoverse-v2 v2", "Arm Neoverse V2", "neoverse_v neoverse arm", "arm_v2", "arm 41", "d4f"},
    {"arm64fx", "Fujitsu A64FX", "arm", "arm_a64fx", "arm 46", "001"},
    {"generic", "Unknown CPU", "", "", "", ""},
};

Architecture describe_cpu(const KnownCpu& cpu) {
    const std::string name(words(cpu.names).front());
    Architecture architecture{name, std::string(cpu.label), {name}, std::string(cpu.libpfm_pmu)};
    for (const auto family : words(cpu.families)) architecture.families.emplace_back(family);
    if (name != "generic") architecture.families.emplace_back("generic");
    return architecture;
}

bool lists_model(std::string_view models, long model) {
    return std::ranges::any_of(words(models), [model](std::string_view range) {
        const auto ends = split(range, '-');
        return std::stol(std::string(ends.front()), nullptr, 16) <= model &&
               model <= std::stol(std::string(ends.back()), nullptr, 16);
    });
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
    return {"arm", number("CPU implementer"), number("CPU part")};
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
    for (const KnownCpu& cpu : known_cpus) {
        if (cpu.maker == maker && lists_model(cpu.models, identity.model) && identity.stepping >= cpu.first_stepping) {
            return describe_cpu(cpu);
        }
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
    for (const KnownCpu& cpu : known_cpus) {
        const auto spellings = words(cpu.names);
        if (std::ranges::count(spellings, normalised(name), normalised) > 0) return describe_cpu(cpu);
        names.push_back(spellings.front());
    }
    throw InputError(fmt::format("unknown architecture '{}'; use one of {}", name, fmt::join(names, ", ")));
}

std::vector<Architecture> known_architectures() {
    std::vector<Architecture> architectures;
    for (const KnownCpu& cpu : known_cpus) architectures.push_back(describe_cpu(cpu));
    return architectures;
}

}  // namespace likwid_auto::config
