#include "core/loader/callers.h"

#include <unwind.h>

#include "core/loader/modules.h"

namespace likwid_auto::core {
namespace {

struct Walk {
    std::span<const void*> callers;
    std::size_t count = 0;
    const Module* self = own_module();
};

_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* argument) {
    auto& walk = *static_cast<Walk*>(argument);
    const auto* address = reinterpret_cast<const void*>(_Unwind_GetIP(frame));
    const Module* module = address == nullptr ? nullptr : find_module(address);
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

}  // namespace likwid_auto::core
