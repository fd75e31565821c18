// The cost of one call. The driver runs this with and without the preload.
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>

#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

void marker_pair(benchmark::State& state) {
    using Marker = int(const char*);
    auto* start = reinterpret_cast<Marker*>(dlsym(RTLD_DEFAULT, "likwid_markerStartRegion"));
    auto* stop = reinterpret_cast<Marker*>(dlsym(RTLD_DEFAULT, "likwid_markerStopRegion"));
    if (start == nullptr) return state.SkipWithError("needs the preload");
    std::vector<std::string> tags(static_cast<std::size_t>(state.range(0)));
    for (std::size_t i = 0; i < tags.size(); ++i) {
        tags[i] = "region " + std::to_string(10'000 + i);
        start(tags[i].c_str());
        stop(tags[i].c_str());
    }
    std::size_t next = 0;
    for ([[maybe_unused]] auto _ : state) {
        start(tags[next].c_str());
        stop(tags[next].c_str());
        if (++next == tags.size()) next = 0;
    }
}
BENCHMARK(marker_pair)->Arg(1)->Arg(10'000);

void empty_region(benchmark::State& state) {
    for ([[maybe_unused]] auto _ : state) {
#pragma omp parallel num_threads(2)
        benchmark::ClobberMemory();
    }
}
BENCHMARK(empty_region);

/// A chain of dependent steps, which takes the same time in every run. The driver sizes it to 10 µs.
void short_region(benchmark::State& state) {
    const char* setting = std::getenv("STEPS");
    const long steps = setting == nullptr ? 10'000 : std::atol(setting);
    for ([[maybe_unused]] auto _ : state) {
#pragma omp parallel num_threads(2)
        for (long step = 0, value = 1; step < steps; ++step) {
            value *= value;
            asm volatile("" : "+r"(value));
        }
    }
}
BENCHMARK(short_region);

void uncontended_lock(benchmark::State& state) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(1)
    for ([[maybe_unused]] auto _ : state) {
        omp_set_lock(&lock);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}
BENCHMARK(uncontended_lock);

/// A thread has run first, so that the C library uses atomic operations, and the profiler has begun to measure.
void uncontended_mutex(benchmark::State& state) {
    std::thread([] {}).join();
    std::mutex mutex;
    for ([[maybe_unused]] auto _ : state) {
        mutex.lock();
        mutex.unlock();
    }
}
BENCHMARK(uncontended_mutex);

/// Times one thread's step in a team of two. Steps come in batches, so that starting the team hardly counts.
void time_in_team(benchmark::State& state, auto step) {
    constexpr int batch = 1000;
    while (state.KeepRunningBatch(batch)) {
#pragma omp parallel num_threads(2)
        for (int i = 0; i < batch; ++i) step();
    }
}

void barrier(benchmark::State& state) {
    time_in_team(state, [] {
#pragma omp barrier
    });
}
BENCHMARK(barrier);

/// A team of one would run its tasks without queueing them.
void awaited_task(benchmark::State& state) {
    time_in_team(state, [] {
#pragma omp task
        benchmark::ClobberMemory();
#pragma omp taskwait
    });
}
BENCHMARK(awaited_task);

/// Runs many short regions first, so that the profiler turns on its fast software counters, which slow page faults.
double touch_one_gib() {
    constexpr long bytes = 1L << 30;
    auto* memory = static_cast<char*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (int i = 0; i < 1000; ++i) {
#pragma omp parallel num_threads(2)
        benchmark::ClobberMemory();
    }
    const double start_s = omp_get_wtime();
#pragma omp parallel for num_threads(2)
    for (long at = 0; at < bytes; at += 4096) memory[at] = 1;
    const double taken_s = omp_get_wtime() - start_s;
    munmap(memory, bytes);
    return taken_s;
}

void first_touch(benchmark::State& state) {
    touch_one_gib();  // Warm up: the collector starts, and a hypervisor maps the pages that it had reclaimed.
    for ([[maybe_unused]] auto _ : state) state.SetIterationTime(touch_one_gib());
}
BENCHMARK(first_touch)->Iterations(1)->UseManualTime();

void short_thread(benchmark::State& state) {
    const auto create_and_join = [] {
        pthread_t thread{};
        pthread_create(
            &thread, nullptr, [](void* nothing) { return nothing; }, nullptr);
        pthread_join(thread, nullptr);
    };
    create_and_join();
    for ([[maybe_unused]] auto _ : state) create_and_join();
}
BENCHMARK(short_thread)->Iterations(5000);

}  // namespace

BENCHMARK_MAIN();
