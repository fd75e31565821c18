// GCC's doacross loops, reached through stubs.S. A wait takes one word for each loop of the nest, and only the loop's
// start tells how many that is.
#include "preload/openmp/runtime.h"
#include "preload/openmp/variadic.h"

namespace likwid_auto::preload {
namespace {

constexpr std::size_t deepest_nest = 32;
/// Each thread starts a loop itself before it waits in it.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool met_deeper_nest = false;

template <Entry entry>
void measured_wait(void* first, ...) {
    std::va_list rest;
    va_start(rest, first);
    const auto words = take_words<deepest_nest - 1>(rest);
    va_end(rest);
    const void* caller = __builtin_return_address(0);
    auto* original = runtime_for(caller).function<void(void*, ...)>(entry);
    const core::Activity before = core::await_lock({caller, core::ConstructKind::ordered});
    call_with_words(original, words, first);
    core::lock_acquired({caller, core::ConstructKind::ordered}, before);
}

void* original_of(Entry entry, const void* caller) {
    return reinterpret_cast<void*>(runtime_for(caller).function<void()>(entry));
}

void stop_measuring_waits() {
    met_deeper_nest = true;
    core::with_known_thread([](core::Thread& thread) {
        thread.process->warn(core::Warning::doacross_too_deep,
                             {"a doacross nest has more than the limit of 32 loops; from here on, its threads' "
                              "doacross waits count as work"});
    });
}

}  // namespace

#define ROUTE_START(name)                                                             \
    extern "C" void* route_##name(unsigned depth, void*, void*, const void* caller) { \
        if (depth > deepest_nest) stop_measuring_waits();                             \
        return original_of(Entry::name, caller);                                      \
    }
#define ROUTE_WAIT(name)                                                              \
    extern "C" void* route_##name(void*, void*, void*, const void* caller) {          \
        return met_deeper_nest ? original_of(Entry::name, caller)                     \
                               : reinterpret_cast<void*>(measured_wait<Entry::name>); \
    }
LIKWID_AUTO_DOACROSS_STARTS(ROUTE_START)
LIKWID_AUTO_DOACROSS_WAITS(ROUTE_WAIT)

}  // namespace likwid_auto::preload
