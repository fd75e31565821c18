#include "preload/libc/real.h"

#include "core/base/mutex.h"
#include "core/loader/loaded_images.h"

namespace likwid_auto::real {
namespace {

void* search(const char* name, bool after_us) noexcept {
    void* address = nullptr;
    bool passed_us = false;
    core::any_loaded_image([&](const core::ElfImage& image) {
        const bool is_ours = image.holds(reinterpret_cast<const void*>(search));
        if (!is_ours && (passed_us || !after_us)) address = image.find_definition(name);
        passed_us = passed_us || is_ours;
        return address != nullptr;
    });
    return address;
}

}  // namespace

void* find_next(const char* name) noexcept {
    void* address = search(name, true);
    return address != nullptr ? address : search(name, false);  // Under dlopen, the C library comes before us.
}

void find_all() noexcept {
    const core::SignalsBlocked once_for_all;
#define LIKWID_AUTO_FIND_ORIGINAL(scope, function) decltype(function)::address();
    LIKWID_AUTO_ORIGINALS(LIKWID_AUTO_FIND_ORIGINAL)
#undef LIKWID_AUTO_FIND_ORIGINAL
}

}  // namespace likwid_auto::real
