// Libraries that are too costly or too intrusive to link, and are loaded by the first call that needs them.
#pragma once

#include <dlfcn.h>
#include <sched.h>

#include <array>
#include <string>

#include "support/text.h"

namespace likwid_auto {

/// Stays loaded until the process ends.
class LazyLibrary {
public:
    /// What scripts/package has put before the file's name and its symbols. It is empty in any other build.
    static constexpr const char* bundled = LIKWID_AUTO_BUNDLE_PREFIX;

    /// Throws InputError if the library is not installed.
    explicit LazyLibrary(const std::string& soname, const char* prefix = bundled) : prefix_(prefix) {
        // Save and restore the affinity mask: muParser loads libgomp, whose constructor pins the calling thread if
        // OMP_PROC_BIND is set.
        std::array<cpu_set_t, 8> mask{};
        const bool saved = sched_getaffinity(0, sizeof mask, mask.data()) == 0;
        handle_ = dlopen((prefix_ + soname).c_str(), RTLD_LAZY | RTLD_LOCAL);
        if (saved) sched_setaffinity(0, sizeof mask, mask.data());
        if (handle_ == nullptr) throw InputError(std::string(dlerror()) + "; install the package that provides it");
    }

    template <typename Pointer>
    [[nodiscard]] Pointer function(const char* name) const {
        void* address = dlsym(handle_, (prefix_ + name).c_str());
        if (address == nullptr) throw InputError(dlerror());
        return reinterpret_cast<Pointer>(address);
    }

private:
    std::string prefix_;
    void* handle_;
};

}  // namespace likwid_auto

/// Declares a function pointer member with the name and type of the library's function `name`, and looks it up in the
/// LazyLibrary member called `library`.
#define LIKWID_AUTO_LAZY_FUNCTION(name) decltype(&::name) name = library.function<decltype(&::name)>(#name)
