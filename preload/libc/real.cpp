#include "preload/libc/real.h"

namespace likwid_auto::real {

void* find_next(const char* name) noexcept {
    const int application_errno = errno;
    void* address = dlsym(RTLD_NEXT, name);
    if (address == nullptr) dlerror();  // Clears the error, which the application must not see.
    errno = application_errno;
    return address;
}

void find_all() noexcept {
#define LIKWID_AUTO_FIND_ORIGINAL(function) decltype(function)::find();
    LIKWID_AUTO_ORIGINALS(LIKWID_AUTO_FIND_ORIGINAL)
    LIKWID_AUTO_FIND_ORIGINAL(thrd_create)
#undef LIKWID_AUTO_FIND_ORIGINAL
}

}  // namespace likwid_auto::real
