// Gives code addresses small numbers, for where there is no room to keep an address.
#pragma once

#include <array>
#include <atomic>

#include "core/base/table.h"

namespace likwid_auto::core {

/// Any thread may use it, and it takes no lock.
template <std::size_t size>
class AddressNumbers {
public:
    /// Below `size`, or `size` itself if all numbers are taken.
    [[nodiscard]] std::size_t number_of(const void* address) noexcept {
        const std::size_t home = mix(word(address), 0);
        for (std::size_t step = 0; step < size; ++step) {
            const std::size_t number = (home + step) % size;
            const void* held = addresses_[number].load(std::memory_order_relaxed);
            if (held == nullptr && addresses_[number].compare_exchange_strong(held, address)) held = address;
            if (held == address) return number;
        }
        return size;
    }

    [[nodiscard]] const void* operator[](std::size_t number) const noexcept {
        return addresses_[number].load(std::memory_order_relaxed);
    }

private:
    std::array<std::atomic<const void*>, size> addresses_{};
};

}  // namespace likwid_auto::core
