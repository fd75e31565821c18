// A sum with one writer, which any thread or process may read.
#pragma once

#include <atomic>
#include <cstdint>

namespace likwid_auto::core {

class Tally {
public:
    void add(std::uint64_t more) noexcept { set(get() + more); }
    void set(std::uint64_t value) noexcept { value_.store(value, std::memory_order_relaxed); }
    [[nodiscard]] std::uint64_t get() const noexcept { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<std::uint64_t> value_{0};
};

}  // namespace likwid_auto::core
