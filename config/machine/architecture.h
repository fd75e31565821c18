// Which CPU this is, by LIKWID's short names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace likwid_auto::config {

struct Architecture {
    std::string name;   // zen4, SPR, arm8_n1; "generic" for a CPU that we do not know.
    std::string label;  // AMD Zen 4.
    /// The names under which its event tables and group variants are looked up, most specific first: zen4, amd,
    /// generic.
    std::vector<std::string> families;
    std::string libpfm_pmu;    // Empty if libpfm4 has no table for it.
    std::string likwid_label;  // What likwid-perfctr prints as the CPU type.
    /// On a hybrid CPU, the families whose events only the P cores have.
    std::vector<std::string> p_core_families;

    [[nodiscard]] bool in_family(std::string_view family) const;
};

/// For vendor "arm", the family is the implementer and the model is the part number. The stepping is 16 times the
/// variant plus the revision, so r1p2 is 0x12.
struct CpuIdentity {
    std::string vendor;
    long family = 0;
    long model = 0;
    long stepping = 0;
};

[[nodiscard]] Architecture architecture_of(const CpuIdentity& identity);

/// This machine's architecture.
[[nodiscard]] Architecture detect_architecture();

/// Finds an architecture by its name or a common spelling such as neoverse-v2, in any letter case. Throws InputError.
[[nodiscard]] Architecture find_architecture(std::string_view name);

[[nodiscard]] std::vector<Architecture> known_architectures();

}  // namespace likwid_auto::config
