// Kokkos and NVTX load the tool that a variable names. Under the launcher, getenv answers with this library where the
// user has chosen none.
//
// Setting the variables would do harm: Kokkos 4 warns of the one that Kokkos 3 needs, and both abort if a script or the
// command line then names another tool.
#include <algorithm>
#include <cstring>

#include "core/base/export.h"
#include "core/base/guard.h"
#include "core/loader/modules.h"
#include "core/record/launcher_protocol.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

constexpr const char* nvtx_variable = "NVTX_INJECTION64_PATH";
constexpr const char* kokkos_variable = "KOKKOS_TOOLS_LIBS";
constexpr const char* old_kokkos_variable = "KOKKOS_PROFILE_LIBRARY";

constinit bool command_names_kokkos_tool = false;
/// It points to itself once the loader has relocated this library.
constinit const void* const volatile relocated = const_cast<const void**>(&relocated);

/// The C library passes a constructor the arguments of main.
[[gnu::constructor]] void look_at_command(int count, char** arguments) {
    for (int i = 1; i < count; ++i)
        command_names_kokkos_tool =
            command_names_kokkos_tool || std::string_view(arguments[i]).starts_with("--kokkos-tools-lib");
}

bool holds_text(const core::Module& module, std::string_view text) noexcept {
    return std::ranges::any_of(module.image.segments(), [&](const auto& segment) {
        return segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R &&
               memmem(reinterpret_cast<const void*>(module.image.bias() + segment.p_vaddr), segment.p_filesz,
                      text.data(), text.size()) != nullptr;
    });
}

bool is_ours_to_answer(std::string_view name, const void* caller) noexcept {
    if (name == nvtx_variable) return true;
    if (command_names_kokkos_tool || real::getenv(kokkos_variable) != nullptr ||
        real::getenv(old_kokkos_variable) != nullptr)
        return false;
    if (name == kokkos_variable) return true;
    const core::Module* kokkos = core::find_module(caller);
    return kokkos != nullptr && !holds_text(*kokkos, kokkos_variable);
}

[[gnu::noinline]] char* offer_ourselves(std::string_view name, const void* caller) noexcept {
    const core::Module* self = nullptr;
    if (real::getenv(core::run_directory_variable) != nullptr) {
        core::bookkeep([&] {
            if (is_ours_to_answer(name, caller)) self = core::own_module();
        });
    }
    return self == nullptr ? nullptr : const_cast<char*>(self->path);
}

}  // namespace

extern "C" LIKWID_AUTO_EXPORT char* getenv(const char* name) noexcept {
    // Another library's IFUNC resolver can ask before that, when the C library has no environment yet either.
    if (relocated != &relocated) return nullptr;
    char* value = real::getenv(name);
    if (value != nullptr || (name[0] != 'K' && name[0] != 'N')) return value;
    const std::string_view asked = name;
    const bool names_tool = asked == kokkos_variable || asked == old_kokkos_variable || asked == nvtx_variable;
    return names_tool ? offer_ourselves(asked, __builtin_return_address(0)) : nullptr;
}

}  // namespace likwid_auto::preload
