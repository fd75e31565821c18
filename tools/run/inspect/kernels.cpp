#include "tools/run/inspect/kernels.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <memory>

#include "support/text.h"

namespace likwid_auto::run {
namespace {

constexpr std::uint64_t rounds = 100'000'000;  // Long enough for multiplexed events to get their turns.
constexpr std::size_t touched_pages = 10'000;
constexpr std::size_t streamed_bytes = std::size_t{1} << 30;  // Far more than the L3 cache that one core can use.
constexpr int stream_passes = 2;

// The loops are assembly, so that no compiler changes their counts. Each round ends in two more instructions.
#if defined(__x86_64__)
#define LIKWID_AUTO_ROUND_END "dec %0; jnz 1b"
#define LIKWID_AUTO_ZERO_VECTORS "xorps %%xmm0, %%xmm0; xorps %%xmm1, %%xmm1;"
#define LIKWID_AUTO_DOUBLE_FLOPS "addsd %%xmm0, %%xmm0; mulpd %%xmm1, %%xmm1;"
#define LIKWID_AUTO_SINGLE_FLOPS "addss %%xmm0, %%xmm0; mulps %%xmm1, %%xmm1;"
#define LIKWID_AUTO_LOADS_AND_STORE "mov (%1), %%r8; mov 8(%1), %%r9; mov %0, 64(%1);"
#define LIKWID_AUTO_SCRATCH "r8", "r9", "xmm0", "xmm1"
#else
#define LIKWID_AUTO_ROUND_END "subs %0, %0, 1; b.ne 1b"
#define LIKWID_AUTO_ZERO_VECTORS "movi v0.2d, 0; movi v1.2d, 0;"
#define LIKWID_AUTO_DOUBLE_FLOPS "fadd d0, d0, d0; fmul v1.2d, v1.2d, v1.2d;"
#define LIKWID_AUTO_SINGLE_FLOPS "fadd s0, s0, s0; fmul v1.4s, v1.4s, v1.4s;"
#define LIKWID_AUTO_LOADS_AND_STORE "ldr x8, [%1]; ldr x9, [%1, 32]; str %0, [%1, 64];"
#define LIKWID_AUTO_SCRATCH "x8", "x9", "v0", "v1"
#endif

#define LIKWID_AUTO_LOOP(body)                                                    \
    [] {                                                                          \
        return [] {                                                               \
            std::uint64_t left = rounds;                                          \
            std::uint64_t words[9] = {};                                          \
            asm volatile(LIKWID_AUTO_ZERO_VECTORS "1:" body LIKWID_AUTO_ROUND_END \
                         : "+&r"(left)                                            \
                         : "r"(words)                                             \
                         : LIKWID_AUTO_SCRATCH, "cc", "memory");                  \
        };                                                                        \
    }

std::shared_ptr<char> fresh_memory(std::size_t bytes) {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw InputError("--measure needs 1 GiB of free memory");
    return {static_cast<char*>(memory), [bytes](char* start) { munmap(start, bytes); }};
}

std::function<void()> prepare_first_touch() {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    auto memory = fresh_memory(touched_pages * page);
    madvise(memory.get(), touched_pages * page, MADV_NOHUGEPAGE);
    return [memory, page] {
        volatile char* bytes = memory.get();
        for (std::size_t i = 0; i < touched_pages; ++i) bytes[i * page] = 1;
    };
}

std::function<void()> prepare_stream() {
    auto memory = fresh_memory(streamed_bytes);
    std::memset(memory.get(), 1, streamed_bytes);
    return [memory] {
        constexpr std::size_t line = 64;
        const volatile char* bytes = memory.get();
        for (int pass = 0; pass < stream_passes; ++pass) {
            for (std::size_t at = 0; at < streamed_bytes; at += line) (void)bytes[at];
        }
    };
}

}  // namespace

std::vector<Kernel> known_kernels() {
    constexpr double count = rounds;
    constexpr double gigabytes = 1e-9 * streamed_bytes * stream_passes;
    constexpr double close = 0.02;  // Allows for the error of multiplexing.
    constexpr double rough = 0.15;  // Prefetchers, page tables and other programs add traffic.
    return {
        {"first touch", {{"page-faults", touched_pages, close}}, prepare_first_touch},
        {"empty loop", {{"instructions", 2 * count, close}, {"Branch rate", 0.5, close}}, LIKWID_AUTO_LOOP("")},
        {"double flops", {{"DP [MFLOP/s]", 3e-6 * count, close}}, LIKWID_AUTO_LOOP(LIKWID_AUTO_DOUBLE_FLOPS)},
        {"single flops", {{"SP [MFLOP/s]", 5e-6 * count, close}}, LIKWID_AUTO_LOOP(LIKWID_AUTO_SINGLE_FLOPS)},
        {"loads, stores", {{"Load to store ratio", 2, close}}, LIKWID_AUTO_LOOP(LIKWID_AUTO_LOADS_AND_STORE)},
        {"read 2 GiB",
         {{"L2D load data volume [GBytes]", gigabytes, rough},
          {"L3 load data volume [GBytes]", gigabytes, rough},
          {"Memory data volume [GBytes]", gigabytes, rough}},
         prepare_stream},
    };
}

}  // namespace likwid_auto::run
