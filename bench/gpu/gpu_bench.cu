// The cost of GPU markers. CUPTI stays on once a marker has started it, so the unmarked loops must run first, as they
// do unless random interleaving is asked for.
#include <benchmark/benchmark.h>
#include <likwid-marker.h>

#include "tests/gpu/spin.cuh"

namespace {

constexpr int kernels_per_iteration = 2000;

void require_markers(benchmark::State& state) {
    if (NVMON_MARKER_REGISTER("kernel") != 0) state.SkipWithError("GPU markers do not work here");
}

/// Runs kernels of 100 µs. `marked` puts each in a marker pair, and `awaited` synchronises after each.
template <bool marked, bool awaited>
void kernels(benchmark::State& state) {
    if (marked) require_markers(state);
    spin(100);
    check(cudaDeviceSynchronize());
    for (auto _ : state) {
        for (int i = 0; i < kernels_per_iteration; ++i) {
            if (marked) NVMON_MARKER_START("kernel");
            spin(100);
            if (marked) NVMON_MARKER_STOP("kernel");
            if (awaited) check(cudaDeviceSynchronize());
        }
        check(cudaDeviceSynchronize());
    }
    state.counters["per_kernel"] = benchmark::Counter(
        kernels_per_iteration, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

void marker_pair(benchmark::State& state) {
    require_markers(state);
    for (auto _ : state) {
        NVMON_MARKER_START("kernel");
        NVMON_MARKER_STOP("kernel");
    }
}

BENCHMARK(kernels<false, false>)->Name("queued/unmarked")->UseRealTime();
BENCHMARK(kernels<false, true>)->Name("awaited/unmarked")->UseRealTime();
BENCHMARK(kernels<true, false>)->Name("queued/marked")->UseRealTime();
BENCHMARK(kernels<true, true>)->Name("awaited/marked")->UseRealTime();
BENCHMARK(marker_pair)->UseRealTime();

}  // namespace

BENCHMARK_MAIN();
