// What one listener adds to a call. Short batches with and without it alternate, so that the machine's drift cancels.
// `plain_ns` is the cost of a call with no listener. `added_ns` is the median difference, and includes a callback that
// reads one counter.
#include <benchmark/benchmark.h>
#include <likwid-auto.h>
#include <likwid-marker.h>

#include <chrono>
#include <vector>

#include "bench/common.h"

namespace {

using likwid_auto::bench::median;

constexpr int calls_per_batch = 2000;

void marker_call() {
    likwid_markerStartRegion("empty");
    likwid_markerStopRegion("empty");
}

template <int threads>
void parallel_call() {
#pragma omp parallel num_threads(threads)
    benchmark::ClobberMemory();
}

double ns_per_call(void (*call)()) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls_per_batch; ++i) call();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / calls_per_batch;
}

struct Reader {
    int counter = 0;
    int type = 0;
    std::int64_t values_read = 0;
};

void read_counter(likwid_auto_listener*, const likwid_auto_sample* sample, void* user) {
    auto& reader = *static_cast<Reader*>(user);
    std::int64_t count = 0;
    float ratio = 0;
    double seconds = 0;
    const int error =
        reader.type == LIKWID_AUTO_TYPE_INT64   ? likwid_auto_sample_get_int64(sample, reader.counter, &count)
        : reader.type == LIKWID_AUTO_TYPE_FLOAT ? likwid_auto_sample_get_float(sample, reader.counter, &ratio)
                                                : likwid_auto_sample_get_double(sample, reader.counter, &seconds);
    if (error == 0) ++reader.values_read;
}

struct Target {
    int scope;
    int (*set)(likwid_auto_listener*);
    int (*unset)(likwid_auto_listener*);
};

constexpr Target on_regions{LIKWID_AUTO_SCOPE_REGION, likwid_auto_set_all_regions_listener,
                            likwid_auto_unset_all_regions_listener};
constexpr Target on_threads{LIKWID_AUTO_SCOPE_THREAD, likwid_auto_set_all_threads_listener,
                            likwid_auto_unset_all_threads_listener};
constexpr Target globally{LIKWID_AUTO_SCOPE_GLOBAL, likwid_auto_set_global_listener, likwid_auto_unset_global_listener};

void listen(benchmark::State& state, void (*call)(), Target target, const char* counter) {
    Reader reader{likwid_auto_counter_id(target.scope, counter)};
    reader.type = likwid_auto_counter_type(reader.counter);
    likwid_auto_set* set = likwid_auto_set_alloc(target.scope);
    likwid_auto_set_enable(set, reader.counter);
    likwid_auto_listener* listener = likwid_auto_listener_alloc(set, read_counter, &reader);
    std::vector<double> plain;
    std::vector<double> added;
    for ([[maybe_unused]] auto round : state) {
        plain.push_back(ns_per_call(call));
        target.set(listener);
        added.push_back(ns_per_call(call) - plain.back());
        target.unset(listener);
    }
    likwid_auto_listener_free(listener);
    likwid_auto_set_free(set);
    if (reader.values_read < state.iterations() * calls_per_batch) state.SkipWithError("a call gave no value");
    state.counters["plain_ns"] = median(plain);
    state.counters["added_ns"] = median(added);
}

#define LISTEN(name, ...) BENCHMARK_CAPTURE(listen, name, __VA_ARGS__)->Iterations(101)->Unit(benchmark::kMillisecond)

LISTEN(marker_region_time, marker_call, on_regions, "time");
LISTEN(marker_region_event, marker_call, on_regions, "page-faults");
LISTEN(marker_thread_time, marker_call, on_threads, "work_time");
LISTEN(marker_global_calls, marker_call, globally, "marker_calls");
LISTEN(team_of_1_region_imbalance, parallel_call<1>, on_regions, "imbalance");
LISTEN(team_of_2_region_time, parallel_call<2>, on_regions, "time");
LISTEN(team_of_2_region_imbalance, parallel_call<2>, on_regions, "imbalance");
LISTEN(team_of_2_region_event, parallel_call<2>, on_regions, "page-faults");
LISTEN(team_of_2_thread_wait, parallel_call<2>, on_threads, "wait_time");
LISTEN(team_of_2_global_imbalance, parallel_call<2>, globally, "imbalance");

}  // namespace

BENCHMARK_MAIN();
