#include "core/loader/callers.h"

#include <unwind.h>

#include "core/loader/loaded_images.h"
#include "core/loader/modules.h"

namespace likwid_auto::core {
namespace {

struct Walk {
    std::span<const void*> callers;
    std::size_t count = 0;
    const Module* (*find)(const void*) noexcept = find_module;
    const Module* self = own_module();
};

_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* argument) {
    auto& walk = *static_cast<Walk*>(argument);
    const auto* address = reinterpret_cast<const void*>(_Unwind_GetIP(frame));
    const Module* module = address == nullptr ? nullptr : walk.find(address);
    if (module == nullptr) return _URC_END_OF_STACK;
    if (module != walk.self && !module->is_openmp_runtime) walk.callers[walk.count++] = address;
    return walk.count == walk.callers.size() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

std::span<const void* const> capture_callers(std::span<const void*> callers) noexcept {
    Walk walk{callers};
    if (!callers.empty()) _Unwind_Backtrace(visit_frame, &walk);
    return callers.first(walk.count);
}

std::span<const void* const> capture_callers_without_lock(std::span<const void*> callers) noexcept {
    Walk walk{callers, 0, find_module_without_lock};
    without_waiting_for_loader([&] {
        // An unwinder that needs the loader's list may find nothing now, and would abort the program if it were used.
        if (is_function_entry(reinterpret_cast<const void*>(visit_frame))) _Unwind_Backtrace(visit_frame, &walk);
    });
    return callers.first(walk.count);
}

bool is_function_entry(const void* address) noexcept {
    // The unwinder expects a return address, and looks at the byte before it.
    return _Unwind_FindEnclosingFunction(const_cast<char*>(static_cast<const char*>(address)) + 1) == address;
}

}  // namespace likwid_auto::core
