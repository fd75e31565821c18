#include "config/plan/runtime_binding.h"

#include <algorithm>

#include "support/text.h"

namespace likwid_auto::config {
namespace {

std::string value_in_capitals(const Variables& variables, std::string_view name) {
    const auto found = variables.find(name);
    return found == variables.end() ? "" : upper(found->second);
}

/// By the variables that both kinds of runtime read. OMP_PROC_BIND=false overrides the other two.
std::string common_binding(const Variables& variables) {
    const std::string policy = value_in_capitals(variables, "OMP_PROC_BIND");
    if (policy == "FALSE" || policy == "DISABLED" || policy == "NONE") return {};
    for (const char* name : {"OMP_PLACES", "OMP_PROC_BIND", "GOMP_CPU_AFFINITY"}) {
        if (variables.contains(name)) return name;
    }
    return {};
}

/// KMP_AFFINITY overrides the others if it has a type, and not just modifiers such as verbose.
std::string llvm_binding(const Variables& variables) {
    constexpr std::string_view binding_types[] = {"COMPACT", "SCATTER", "BALANCED", "EXPLICIT", "LOGICAL", "PHYSICAL"};
    const std::string affinity = value_in_capitals(variables, "KMP_AFFINITY");
    for (const auto word : split(affinity, ',')) {
        if (word == "NONE" || word == "DISABLED") return {};
        if (std::ranges::count(binding_types, word) > 0) return "KMP_AFFINITY";
    }
    return common_binding(variables);
}

}  // namespace

std::string runtime_binding(const Variables& variables, core::Runtimes runtimes) {
    if (runtimes.gnu && common_binding(variables).empty()) return {};
    if (runtimes.llvm) return llvm_binding(variables);
    return runtimes.gnu ? common_binding(variables) : "";
}

}  // namespace likwid_auto::config
