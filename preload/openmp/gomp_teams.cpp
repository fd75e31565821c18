// GCC's entry points that start a team. libgomp has no tool interface, so each thread runs the region's function
// through a trampoline of ours.
#include "core/base/export.h"
#include "preload/openmp/runtime.h"

namespace likwid_auto::preload {
namespace {

using Body = void (*)(void*);

/// What we keep in a Fork, which the runtime gets in place of the region's data.
struct TeamCall {
    void* first_word;  // GOMP_parallel_reductions reads it from the data.
    Body body;
    void* data;
    const Runtime* runtime;

    bool operator==(const TeamCall&) const = default;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned open_legacy_teams = 0;

void run_member(void* fork_address) {
    const auto& fork = *static_cast<const core::Fork*>(fork_address);
    const auto call = fork.kept<TeamCall>();
    call.runtime->enter_team(fork);
    call.body(call.data);
    core::arrive();
}

/// The entry point tells a combined construct from a plain `parallel`. GCC uses the plain one for a static loop too.
[[gnu::always_inline]] inline core::LaunchRequest describe(const Runtime& runtime, Entry entry, Body body) {
    core::LaunchRequest request{.code = reinterpret_cast<const void*>(body)};
    switch (entry) {
        case Entry::GOMP_parallel:
        case Entry::GOMP_parallel_reductions:
        case Entry::GOMP_parallel_start: return request;
        case Entry::GOMP_teams_reg: request.kind = core::LaunchRequest::Kind::league; return request;
        case Entry::GOMP_parallel_sections:
        case Entry::GOMP_parallel_sections_start: request.construct = core::ConstructKind::sections; return request;
        case Entry::GOMP_parallel_loop_static:
        case Entry::GOMP_parallel_loop_static_start: request.schedule = core::Schedule::fixed; break;
        case Entry::GOMP_parallel_loop_runtime:
        case Entry::GOMP_parallel_loop_nonmonotonic_runtime:
        case Entry::GOMP_parallel_loop_maybe_nonmonotonic_runtime:
        case Entry::GOMP_parallel_loop_runtime_start: request.schedule = runtime.chosen_schedule(); break;
        default: request.schedule = core::Schedule::balanced;
    }
    request.construct = core::ConstructKind::loop;
    return request;
}

[[gnu::always_inline]] inline const Runtime& prepared_runtime(Entry entry, Body body) {
    const Runtime& runtime = runtime_for(reinterpret_cast<const void*>(body));
    runtime.prepare();
    if (!runtime.needs_hooks()) ompt::announced = describe(runtime, entry, body);  // GCC's code on LLVM's runtime.
    return runtime;
}

[[gnu::always_inline]] inline core::Fork* begin(const Runtime& runtime, Entry entry, Body body, void* data,
                                                void* first_word = nullptr) {
    core::Fork* fork = core::begin_launch(describe(runtime, entry, body));
    if (fork != nullptr) fork->keep(TeamCall{first_word, body, data, &runtime});
    return fork;
}

/// Only GOMP_parallel_reductions returns a value. For the others it is whatever is in the register, and goes unused.
template <typename... Rest>
[[gnu::always_inline]] inline unsigned run_team(Entry entry, Body body, void* data, Rest... rest) {
    const Runtime& runtime = prepared_runtime(entry, body);
    auto* original = runtime.function<unsigned(Body, void*, Rest...)>(entry);
    if (original == nullptr) return body(data), 1;
    if (!runtime.needs_hooks()) return original(body, data, rest...);

    const Runtime* outer_runtime = team_runtime;
    void* first_word = entry == Entry::GOMP_parallel_reductions ? *static_cast<void**>(data) : nullptr;
    core::Fork* fork = begin(runtime, entry, body, data, first_word);
    const unsigned result = fork == nullptr ? original(body, data, rest...) : original(run_member, fork, rest...);
    core::end_launch();
    if (outer_runtime != nullptr) team_runtime = outer_runtime;
    return result;
}

/// Before GCC 4.9, the caller ran its own part of the region between this and GOMP_parallel_end.
template <typename... Rest>
void start_legacy_team(Entry entry, Body body, void* data, Rest... rest) {
    const Runtime& runtime = prepared_runtime(entry, body);
    auto* original = runtime.function<void(Body, void*, Rest...)>(entry);
    if (!runtime.needs_hooks()) return original(body, data, rest...);
    ++open_legacy_teams;
    core::Fork* fork = begin(runtime, entry, body, data);
    if (fork == nullptr) return original(body, data, rest...);
    original(run_member, fork, rest...);
    runtime.enter_team(*fork);
}

}  // namespace

extern "C" {

LIKWID_AUTO_EXPORT void GOMP_parallel(Body body, void* data, unsigned threads, unsigned flags) {
    run_team(Entry::GOMP_parallel, body, data, threads, flags);
}

LIKWID_AUTO_EXPORT unsigned GOMP_parallel_reductions(Body body, void* data, unsigned threads, unsigned flags) {
    return run_team(Entry::GOMP_parallel_reductions, body, data, threads, flags);
}

LIKWID_AUTO_EXPORT void GOMP_parallel_sections(Body body, void* data, unsigned threads, unsigned count,
                                               unsigned flags) {
    run_team(Entry::GOMP_parallel_sections, body, data, threads, count, flags);
}

#define CHUNKED_LOOP(name)                                                                                             \
    LIKWID_AUTO_EXPORT void name(Body body, void* data, unsigned threads, long first, long end, long step, long chunk, \
                                 unsigned flags) {                                                                     \
        run_team(Entry::name, body, data, threads, first, end, step, chunk, flags);                                    \
    }
LIKWID_AUTO_CHUNKED_LOOPS(CHUNKED_LOOP)

#define RUNTIME_LOOP(name)                                                                                 \
    LIKWID_AUTO_EXPORT void name(Body body, void* data, unsigned threads, long first, long end, long step, \
                                 unsigned flags) {                                                         \
        run_team(Entry::name, body, data, threads, first, end, step, flags);                               \
    }
LIKWID_AUTO_RUNTIME_LOOPS(RUNTIME_LOOP)

/// libgomp runs the teams one after another on the calling thread.
LIKWID_AUTO_EXPORT void GOMP_teams_reg(Body body, void* data, unsigned teams, unsigned thread_limit, unsigned flags) {
    const Runtime& runtime = prepared_runtime(Entry::GOMP_teams_reg, body);
    auto* original = runtime.function<void(Body, void*, unsigned, unsigned, unsigned)>(Entry::GOMP_teams_reg);
    if (!runtime.needs_hooks()) return original(body, data, teams, thread_limit, flags);
    if (core::Fork* fork = begin(runtime, Entry::GOMP_teams_reg, body, data)) core::enter_team(*fork, 0, 1);
    original(body, data, teams, thread_limit, flags);
    core::end_launch();
}

LIKWID_AUTO_EXPORT void GOMP_parallel_start(Body body, void* data, unsigned threads) {
    start_legacy_team(Entry::GOMP_parallel_start, body, data, threads);
}

LIKWID_AUTO_EXPORT void GOMP_parallel_sections_start(Body body, void* data, unsigned threads, unsigned count) {
    start_legacy_team(Entry::GOMP_parallel_sections_start, body, data, threads, count);
}

LIKWID_AUTO_EXPORT void GOMP_parallel_loop_runtime_start(Body body, void* data, unsigned threads, long first, long end,
                                                         long step) {
    start_legacy_team(Entry::GOMP_parallel_loop_runtime_start, body, data, threads, first, end, step);
}

#define LEGACY_CHUNKED_LOOP(name)                                                                          \
    LIKWID_AUTO_EXPORT void name(Body body, void* data, unsigned threads, long first, long end, long step, \
                                 long chunk) {                                                             \
        start_legacy_team(Entry::name, body, data, threads, first, end, step, chunk);                      \
    }
LIKWID_AUTO_LEGACY_CHUNKED_LOOPS(LEGACY_CHUNKED_LOOP)

LIKWID_AUTO_EXPORT void GOMP_parallel_end() {
    const void* caller = __builtin_return_address(0);
    const Runtime& runtime = runtime_for(caller);
    const bool ours = open_legacy_teams != 0 && runtime.needs_hooks() && !runtime.module()->holds(caller);
    if (ours) core::arrive();
    runtime.function<void()>(Entry::GOMP_parallel_end)();
    if (!ours) return;
    --open_legacy_teams;
    core::end_launch();
}

}  // extern "C"

}  // namespace likwid_auto::preload
