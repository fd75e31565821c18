#include "tools/collector/symbols/function_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace likwid_auto::collector {
namespace {

constexpr auto npos = std::string_view::npos;

/// Searches backwards, outside all brackets.
std::size_t find_last_outside_brackets(std::string_view text, char wanted) {
    int depth = 0;
    for (std::size_t i = text.size(); i-- > 0;) {
        if (std::string_view(")>}]").find(text[i]) != npos) ++depth;
        if (std::string_view("(<{[").find(text[i]) != npos) --depth;
        if (depth == 0 && text[i] == wanted) return i;
    }
    return npos;
}

/// "std::thread::_State_impl<std::thread::_Invoker<std::tuple<X> > >::_M_run" is "std::thread<X>".
std::string name_std_thread(std::string_view name) {
    constexpr std::string_view before = "std::thread::_State_impl<std::thread::_Invoker<std::tuple<";
    constexpr std::string_view after = "> > >::_M_run";
    if (!name.starts_with(before) || !name.ends_with(after)) return std::string(name);
    return std::string("std::thread<").append(name.substr(before.size(), name.size() - before.size() - after.size())) +
           '>';
}

std::string cpp_name(const std::string& symbol) {
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    if (demangled == nullptr) return symbol;
    std::string_view name = demangled.get();
    name = name.substr(0, name.rfind(')') == npos ? npos : name.rfind(')') + 1);
    name = name.substr(0, find_last_outside_brackets(name, '('));
    // Only a template's name starts with a return type.
    if (name.ends_with('>'))
        name.remove_prefix(find_last_outside_brackets(name.substr(0, name.find("operator")), ' ') + 1);
    return name_std_thread(name);
}

}  // namespace

std::string function_name(std::string_view symbol, bool fortran) {
    if (symbol.starts_with("__omp_outlined")) return {};
    std::string name(symbol.substr(0, symbol.find_first_of(".@")));  // ._omp_fn.0, .omp_outlined, .isra.0, .cold
    if (name.starts_with("_Z")) return cpp_name(name);
    constexpr std::string_view in_module = "_MOD_";
    if (const auto at = name.find(in_module); at != npos && name.starts_with("__")) {
        return name.replace(at, in_module.size(), "::").substr(2);
    }
    if (name == "_QQmain") return "MAIN__";
    if (const auto at = name.find('P'); at != npos && name.starts_with("_Q")) {  // Flang: _QMmodulePprocedure
        const std::string module =
            name.starts_with("_QM") ? name.substr(3, name.find_first_of("FSP", 3) - 3) + "::" : "";
        return module + name.substr(at + 1);
    }
    if (fortran && name.ends_with('_') && !name.ends_with("__")) name.pop_back();
    return name;
}

}  // namespace likwid_auto::collector
