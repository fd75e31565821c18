// LIKWID's likwid_markerInit also sets up its perfmon_* functions, and ours takes its place. So in a program that is
// linked with the real LIKWID, we pass the functions that describe the markers on to our own C API library. None of
// them takes a structure, so they are the same in all versions.
#include <dlfcn.h>

#include <cmath>
#include <type_traits>

#include "core/base/export.h"
#include "core/link/installation.h"
#include "core/loader/loaded_images.h"
#include "core/record/api_protocol.h"
#include "core/regions/pinning.h"
#include "core/session/marker_totals.h"
#include "preload/likwid/tags.h"

namespace likwid_auto::preload {
namespace {

/// The program has called perfmon_init, so the library that it links has a session of its own.
constinit std::atomic<bool> program_counts_itself{false};

struct Definition {
    void* address = nullptr;
    bool is_ours = false;  // It is in our C API library, under either of that library's names.
};

Definition linked_definition(const char* name) noexcept {
    Definition found;
    core::any_loaded_image([&](const core::ElfImage& image) {
        if (image.holds(&program_counts_itself) || (found.address = image.find_definition(name)) == nullptr)
            return false;
        found.is_ours =
            image.any_import([](std::string_view symbol, const void*) { return symbol == "likwid_auto_is_marker"; });
        return true;
    });
    return found;
}

void* load_own_api() noexcept {
    auto* path = core::create<core::PathBuffer>();
    if (path == nullptr) return nullptr;
    core::append_installed_path(*path, "liblikwid_auto_api.so");
    const bool was_unpinned = core::unpin_for_a_moment();  // It takes note of the process's CPUs as it loads.
    void* library = dlopen(path->c_str(), RTLD_NOW | RTLD_LOCAL);
    core::repin(was_unpinned);
    return library;
}

void* definition_to_call(const char* name) noexcept {
    const Definition linked = linked_definition(name);
    const core::Process* process = core::running_process();
    if (linked.is_ours || program_counts_itself || process == nullptr || !process->markers_initialised)
        return linked.address;
    static constinit std::atomic<void*> own_api{nullptr};
    if (own_api == nullptr) own_api = load_own_api();
    return own_api != nullptr ? dlsym(own_api, name) : linked.address;
}

/// Stands in where no library has the function, and fails as LIKWID's does.
template <typename Result, typename... Arguments>
Result fail(Arguments...) {
    if constexpr (std::is_same_v<Result, int>) return -EINVAL;
    if constexpr (std::is_same_v<Result, double>) return NAN;
    if constexpr (std::is_pointer_v<Result>) return nullptr;
}

template <typename Result, typename... Arguments>
auto* as_function(Result (*)(Arguments...), void* address) noexcept {
    return address != nullptr ? reinterpret_cast<Result (*)(Arguments...)>(address) : fail<Result, Arguments...>;
}

}  // namespace

// The symbols have a version that is not the default. The loader binds programs to them, but the linker and dlsym do
// not see them, so a program that uses only the C API is not linked with the profiler.
#define PERFMON_VERSION(name) __asm__(".symver versioned_perfmon_" #name ", perfmon_" #name "@LIKWID_AUTO");
#define PERFMON_GETTER(Result, name, parameters, arguments)                                           \
    extern "C" LIKWID_AUTO_EXPORT Result versioned_perfmon_##name parameters {                        \
        return as_function(versioned_perfmon_##name, definition_to_call("perfmon_" #name)) arguments; \
    }                                                                                                 \
    PERFMON_VERSION(name)

PERFMON_GETTER(int, getNumberOfGroups, (), ())
PERFMON_GETTER(int, getNumberOfThreads, (), ())
PERFMON_GETTER(int, getIdOfActiveGroup, (), ())
PERFMON_GETTER(int, getNumberOfEvents, (int a), (a))
PERFMON_GETTER(int, getNumberOfMetrics, (int a), (a))
PERFMON_GETTER(char*, getEventName, (int a, int b), (a, b))
PERFMON_GETTER(char*, getCounterName, (int a, int b), (a, b))
PERFMON_GETTER(char*, getMetricName, (int a, int b), (a, b))
PERFMON_GETTER(char*, getGroupName, (int a), (a))
PERFMON_GETTER(char*, getGroupInfoShort, (int a), (a))
PERFMON_GETTER(char*, getGroupInfoLong, (int a), (a))
PERFMON_GETTER(double, getResult, (int a, int b, int c), (a, b, c))
PERFMON_GETTER(double, getLastResult, (int a, int b, int c), (a, b, c))
PERFMON_GETTER(double, getMetric, (int a, int b, int c), (a, b, c))
PERFMON_GETTER(double, getLastMetric, (int a, int b, int c), (a, b, c))
PERFMON_GETTER(double, getTimeOfGroup, (int a), (a))
PERFMON_GETTER(double, getLastTimeOfGroup, (int a), (a))
PERFMON_GETTER(int, getNumberOfRegions, (), ())
PERFMON_GETTER(char*, getTagOfRegion, (int a), (a))
PERFMON_GETTER(int, getGroupOfRegion, (int a), (a))
PERFMON_GETTER(int, getEventsOfRegion, (int a), (a))
PERFMON_GETTER(int, getMetricsOfRegion, (int a), (a))
PERFMON_GETTER(int, getThreadsOfRegion, (int a), (a))
PERFMON_GETTER(int, getCountOfRegion, (int a, int b), (a, b))
PERFMON_GETTER(double, getTimeOfRegion, (int a, int b), (a, b))
PERFMON_GETTER(double, getResultOfRegionThread, (int a, int b, int c), (a, b, c))
PERFMON_GETTER(double, getMetricOfRegionThread, (int a, int b, int c), (a, b, c))
PERFMON_GETTER(void, destroyMarkerResults, (), ())
PERFMON_GETTER(int, readMarkerFile, (const char* path), (path))
PERFMON_GETTER(int, getCpulistOfRegion, (int region, int capacity, int* cpus), (region, capacity, cpus))

extern "C" LIKWID_AUTO_EXPORT int versioned_perfmon_init(int count, const int* cpus) {
    program_counts_itself = true;
    return as_function(versioned_perfmon_init, linked_definition("perfmon_init").address)(count, cpus);
}
PERFMON_VERSION(init)

}  // namespace likwid_auto::preload

using namespace likwid_auto;

int likwid_auto_marker_group() {
    const core::Process* process = core::running_process();
    return process == nullptr ? -1 : process->marker_group.load();
}

int likwid_auto_marker_counts(int group, int thread, bool last_only, double* events, int capacity, double* seconds) {
    const core::MarkerTotals totals = (last_only ? core::read_last_marker_call : core::read_thread_markers)(
        static_cast<std::size_t>(group), static_cast<std::uint32_t>(thread),
        {events, static_cast<std::size_t>(capacity)});
    *seconds = totals.seconds;
    return static_cast<int>(totals.event_count);
}

bool likwid_auto_is_marker(const char* tag) { return core::is_tag_of_marker(preload::c_text(tag)); }
