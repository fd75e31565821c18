// Where Clang's stubs in stubs.S go. Normally they only tell the OMPT tool which region is coming. If another tool has
// OMPT, or it is turned off, the region runs through a trampoline, as GCC's do.
#include "preload/openmp/runtime.h"
#include "preload/openmp/variadic.h"

namespace likwid_auto::preload {
namespace {

using Microtask = void(int* global_thread, int* thread, ...);
using ForkCall = void(const SourceLocation*, int argument_count, Microtask*, ...);

constexpr std::size_t most_shared_variables = 128;

struct MicrotaskCall {
    Microtask* microtask;
    const std::array<void*, most_shared_variables>* arguments;
    const Runtime* runtime;

    bool operator==(const MicrotaskCall&) const = default;
};

core::LaunchRequest describe(const SourceLocation* location, Microtask* microtask) {
    return {.code = reinterpret_cast<const void*>(microtask),
            .location = location == nullptr ? nullptr : location->text};
}

void run_microtask(int* global_thread, int* thread, core::Fork* fork) {
    const auto call = fork->kept<MicrotaskCall>();
    call.runtime->enter_team(*fork);
    call_with_words(call.microtask, *call.arguments, global_thread, thread);
    core::arrive();
}

void fork_call_with_trampoline(const SourceLocation* location, int argument_count, Microtask* microtask, ...) {
    std::va_list list;
    va_start(list, microtask);
    const auto arguments = take_words<most_shared_variables>(list, static_cast<std::size_t>(argument_count));
    va_end(list);
    const Runtime& runtime = runtime_for(reinterpret_cast<const void*>(microtask));
    auto* original = runtime.function<ForkCall>(Entry::__kmpc_fork_call);
    if (core::Fork* fork = core::begin_launch(describe(location, microtask))) {
        fork->keep(MicrotaskCall{microtask, &arguments, &runtime});
        original(location, 1, reinterpret_cast<Microtask*>(reinterpret_cast<void*>(run_microtask)), fork);
    } else {
        call_with_words(original, arguments, location, argument_count, microtask);
    }
    core::end_launch();
}

[[gnu::noinline]] void warn_of_missing_ompt() {
    core::with_thread([](core::Thread& thread) {
        thread.process->warn(
            core::Warning::no_ompt,
            {"OMPT is turned off or in another tool's hands, so in Clang's code inner barriers and locks count as "
             "work, tasks in the closing barrier count as waiting, and `if(0)` regions, `teams` and regions with "
             "over 128 shared variables are not seen"});
    });
}

/// `code` is the microtask if there is one.
[[gnu::always_inline]] inline void* route(Entry entry, const void* code, const core::LaunchRequest& request,
                                          bool may_wrap = false) {
    const Runtime& runtime = runtime_for(code);
    const bool from_application = runtime.module() != nullptr && !runtime.module()->holds(code);
    if (from_application) {
        runtime.prepare();
        team_runtime = &runtime;
        if (!runtime.needs_hooks()) {
            ompt::announced = request;
        } else {
            warn_of_missing_ompt();
            if (may_wrap) return reinterpret_cast<void*>(fork_call_with_trampoline);
        }
    }
    return reinterpret_cast<void*>(runtime.function<void()>(entry));
}

}  // namespace

extern "C" {

void* route_fork_call(const SourceLocation* location, int argument_count, Microtask* microtask) {
    const core::LaunchRequest request = describe(location, microtask);
    return route(Entry::__kmpc_fork_call, request.code, request,
                 static_cast<std::size_t>(argument_count) <= most_shared_variables);
}

void* route_fork_call_if(const SourceLocation* location, int, Microtask* microtask) {
    const core::LaunchRequest request = describe(location, microtask);
    return route(Entry::__kmpc_fork_call_if, request.code, request);
}

void* route_fork_teams(const SourceLocation* location, int, Microtask* microtask) {
    core::LaunchRequest request = describe(location, microtask);
    request.kind = core::LaunchRequest::Kind::league;
    return route(Entry::__kmpc_fork_teams, request.code, request);
}

void* route_serialized_parallel(const SourceLocation* location, int, void*, const void* caller) {
    return route(Entry::__kmpc_serialized_parallel, caller, describe(location, nullptr));
}

}  // extern "C"

}  // namespace likwid_auto::preload
