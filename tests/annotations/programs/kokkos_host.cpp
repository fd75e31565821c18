// Loads a tool as Kokkos 4 does, and runs an OpenMP region inside each kernel's callbacks. Debian's Kokkos is serial.
#include <dlfcn.h>
#include <omp.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace {

void* tool = nullptr;

template <typename... Arguments>
void tell(const char* name, Arguments... arguments) {
    if (void* callback = tool == nullptr ? nullptr : dlsym(tool, name))
        reinterpret_cast<void (*)(Arguments...)>(callback)(arguments...);
}

constexpr std::uint32_t openmp = 1 << 24;
constexpr std::uint32_t cuda = 2 << 24;

/// All kernels share this one pragma.
[[gnu::noinline]] void parallel_for(const char* label, void (*body)(int)) {
    std::uint64_t id = 0;
    tell("kokkosp_begin_parallel_for", label, openmp, &id);
#pragma omp parallel num_threads(2)
    body(omp_get_thread_num());
    tell("kokkosp_end_parallel_for", id);
}

[[gnu::noinline]] void crunch(int) {
    volatile double sum = 0;
    for (long i = 0; i < 8'000'000; ++i) sum = sum * 0.5 + 1;
}

}  // namespace

int main() {
    if (std::getenv("KOKKOS_PROFILE_LIBRARY") != nullptr) std::puts("warning: KOKKOS_PROFILE_LIBRARY is deprecated");
    if (const char* path = std::getenv("KOKKOS_TOOLS_LIBS")) tool = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    bool settings[256] = {tool != nullptr};
    tell("kokkosp_request_tool_settings", 1U, settings);
    std::printf("fences: %d\n", static_cast<int>(settings[0]));

    tell("kokkosp_push_profile_region", "step");
    for (int i = 0; i < 10; ++i) {
        parallel_for("Solver::even<double> (with a long label)", crunch);
        parallel_for("uneven", [](int thread) { usleep(thread == 0 ? 40'000 : 1000); });
        parallel_for("step", [](int) {});
    }
    tell("kokkosp_pop_profile_region");
    std::uint64_t id = 0;
    tell("kokkosp_begin_parallel_scan", "on device", cuda, &id);
    tell("kokkosp_end_parallel_scan", id);
}
