#include "api/entry.h"

#include <cstdio>

#include "likwid-auto/likwid.h"

namespace likwid_auto::api {

void warn(std::string_view message) noexcept {
    std::fprintf(stderr, "likwid-auto: %.*s\n", static_cast<int>(message.size()), message.data());
}

std::recursive_mutex& api_mutex() noexcept { return global<std::recursive_mutex>(); }

}  // namespace likwid_auto::api

int likwid_getMajorVersion() { return 5; }
int likwid_getMinorVersion() { return 5; }
int likwid_getBugfixVersion() { return 0; }

void HPMmode(int) {}
int HPMinit() { return 0; }
int HPMaddThread(int cpu) { return cpu < 0 ? -EINVAL : 0; }
void HPMfinalize() {}
void perfmon_setVerbosity(int) {}
