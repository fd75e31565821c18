#include "profile/samples.h"

#include <algorithm>
#include <initializer_list>

namespace likwid_auto::profile {

ModuleRole role_of(std::string_view module) {
    const auto is_one_of = [&](std::initializer_list<std::string_view> starts) {
        return std::ranges::any_of(starts, [&](std::string_view start) { return module.starts_with(start); });
    };
    if (is_one_of({"ld-linux", "ld-2.", "[vdso]"})) return ModuleRole::c_library;
    if (!module.starts_with("lib")) return ModuleRole::program;
    if (is_one_of({"liblikwid_auto.so", "liblikwid_auto_mpi.so"})) return ModuleRole::profiler;
    if (is_one_of({"libgomp", "libomp.", "libomp-", "libiomp5", "libnvomp"})) return ModuleRole::openmp_runtime;
    if (is_one_of({"libc.so", "libc-2.", "libm.so", "libm-2.", "libmvec", "libpthread"})) return ModuleRole::c_library;
    const bool is_library = is_one_of({"libstdc++", "libc++",    "libgcc_s",    "libgfortran",       "libquadmath",
                                       "libimf",    "libsvml",   "libintlc",    "libifcore",         "libblas",
                                       "libcblas",  "liblapack", "libopenblas", "libscipy_openblas", "libflexiblas",
                                       "libblis",   "libmkl_",   "libarmpl",    "libsci_",           "libfftw3"});
    return is_library ? ModuleRole::library : ModuleRole::program;
}

bool is_system_header(std::string_view file) {
    const auto holds = [&](std::string_view part) { return file.find(part) != std::string_view::npos; };
    return file.starts_with("/usr/include/") || holds("/include/c++/") || holds("/lib/gcc/") || holds("/lib/clang/");
}

}  // namespace likwid_auto::profile
