// Remembers a number for each of the handles that are in use. It has a fixed size and takes no lock.
#pragma once

#include <array>
#include <atomic>

#include "core/base/table.h"

namespace likwid_auto::preload {

/// Where it is crowded, a new handle displaces an old one. No handle is 0.
template <std::size_t size>
class HandleMap {
public:
    /// 0 if it is not there.
    [[nodiscard]] std::uint64_t find(std::uint64_t handle) const noexcept {
        const std::size_t home = core::mix(handle, 0);
        for (std::size_t step = 0; step < reach; ++step) {
            const Cell& cell = cells_[(home + step) % size];
            const std::uint64_t value = cell.value.load(std::memory_order_acquire);
            if (cell.handle.load(std::memory_order_relaxed) == handle) return value;
        }
        return 0;
    }

    void put(std::uint64_t handle, std::uint64_t value) noexcept {
        const std::size_t home = core::mix(handle, 0);
        for (std::size_t step = 0; step < reach; ++step) {
            Cell& cell = cells_[(home + step) % size];
            std::uint64_t held = cell.handle.load(std::memory_order_relaxed);
            if (held == 0 && cell.handle.compare_exchange_strong(held, handle)) held = handle;
            if (held == handle) return cell.value.store(value, std::memory_order_release);
        }
        Cell& displaced = cells_[home % size];
        displaced.value = 0;
        displaced.handle = handle;
        displaced.value = value;
    }

private:
    static constexpr std::size_t reach = 8;

    struct Cell {
        std::atomic<std::uint64_t> handle{0};
        std::atomic<std::uint64_t> value{0};
    };
    std::array<Cell, size> cells_{};
};

}  // namespace likwid_auto::preload
