#include "tools/collector/input/machine_probes.h"

#include <sys/mman.h>
#include <sys/timex.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <thread>

#include "core/base/clock.h"
#include "core/base/system.h"
#include "support/text.h"

namespace likwid_auto::collector {

std::optional<CpuTimes> read_cpu_times(const std::vector<int>& sorted_cpus) {
    enum Field : std::uint8_t { name, user, nice, system, idle, iowait, irq, softirq, steal, count };
    const auto ticks_per_s = static_cast<double>(sysconf(_SC_CLK_TCK));
    std::optional<CpuTimes> times;
    std::ifstream file("/proc/stat");
    for (std::string line; std::getline(file, line) && line.starts_with("cpu");) {
        const auto fields = words(line);
        const auto cpu = parse_number<int>(fields[name].substr(3));
        if (fields.size() < count || !cpu || !std::ranges::binary_search(sorted_cpus, *cpu)) continue;
        const auto seconds = [&](Field field) { return parse_number<double>(fields[field]).value_or(0) / ticks_per_s; };
        if (!times) times.emplace();
        times->busy_s += seconds(user) + seconds(nice) + seconds(system);
        times->stolen_s += seconds(steal);
    }
    return times;
}

std::optional<double> read_clock_error_s() {
    timex state{};
    const long status = core::system_call(SYS_adjtimex, &state);
    if (status < 0 || status == TIME_ERROR) return std::nullopt;
    return static_cast<double>(state.maxerror) * 1e-6;
}

std::optional<PagePrices> measure_page_prices(double faults, std::size_t threads) {
    constexpr int rounds = 2;  // The first may get pages that a hypervisor has to fault in too.
    const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const double most_pages = 0x1p24 / static_cast<double>(page_bytes);
    threads = std::clamp<std::size_t>(threads, 1, 4);
    const std::size_t each = static_cast<std::size_t>(std::clamp(faults / 20, most_pages / 8, most_pages)) / threads;
    const std::size_t bytes = each * threads * page_bytes;
    const auto per_page = [&](std::uint64_t ns) {
        return static_cast<double>(ns) * 1e-9 / static_cast<double>(each * threads);
    };
    const auto cpu_ns_of = [](auto step) {
        const std::uint64_t began = core::clock_ns(CLOCK_THREAD_CPUTIME_ID);
        step();
        return core::clock_ns(CLOCK_THREAD_CPUTIME_ID) - began;
    };
    PagePrices prices;
    for (int round = 0; round < rounds; ++round) {
        void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) return std::nullopt;
        madvise(memory, bytes, MADV_NOHUGEPAGE);
        std::atomic<std::uint64_t> touching_ns{0};
        const auto touch = [&](std::size_t part) {
            touching_ns += cpu_ns_of([&] {
                for (std::size_t page = part * each; page < (part + 1) * each; ++page)
                    static_cast<volatile char*>(memory)[page * page_bytes] = 1;
            });
        };
        try {
            std::vector<std::jthread> others;
            for (std::size_t part = 1; part < threads; ++part) others.emplace_back(touch, part);
            touch(0);
        } catch (const std::system_error&) {
            munmap(memory, bytes);
            return std::nullopt;
        }
        prices = {per_page(touching_ns), per_page(cpu_ns_of([&] { munmap(memory, bytes); }))};
    }
    return prices;
}

KernelPrices usual_kernel_prices() {
    static const bool is_guest = core::cpu_is_virtual();
    return is_guest ? KernelPrices{.interrupt_s = 20e-6, .switch_s = 1.5e-6}
                    : KernelPrices{.interrupt_s = 4e-6, .switch_s = 0.5e-6};
}

}  // namespace likwid_auto::collector
