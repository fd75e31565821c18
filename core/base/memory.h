// The library's own memory. The application's malloc may be the very code that called us, so we never use it.
#pragma once

#include <algorithm>
#include <bit>
#include <new>
#include <span>

namespace likwid_auto::core {

/// Zeroed memory that is never freed, or null. Its pages are present already, so that no region counts our faults.
[[nodiscard]] void* allocate(std::size_t bytes, std::size_t alignment) noexcept;

/// Makes a range present, without the faults that perf_event counts. Kernels before 5.14 fault on first use instead.
void populate(const void* start, std::size_t bytes, bool writable) noexcept;

/// Asks for a cache line that other CPUs have copies of, ahead of a write.
inline void prefetch_for_writing(const void* address) noexcept {
#if defined(__x86_64__)
    asm volatile("prefetchw %0" : : "m"(*static_cast<const char*>(address)));  // The builtin needs -mprfchw for it.
#else
    __builtin_prefetch(address, 1);
#endif
}

template <typename T>
[[nodiscard]] T* create(std::size_t count = 1) noexcept {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    auto* objects = static_cast<T*>(allocate(sizeof(T) * count, alignof(T)));
    for (std::size_t i = 0; objects != nullptr && i < count; ++i) new (objects + i) T();
    return objects;
}

/// An array that one thread owns. Old copies are never freed, but it grows by doubling, so they total less than it.
template <typename T>
class GrowingArray {
public:
    /// False if there is no memory.
    [[nodiscard]] bool reserve(std::size_t count) noexcept {
        if (count <= items_.size()) return true;
        count = std::bit_ceil(count);
        T* larger = create<T>(count);
        if (larger == nullptr) return false;
        std::ranges::copy(items_, larger);
        items_ = {larger, count};
        return true;
    }
    [[nodiscard]] std::span<T> all() const noexcept { return items_; }

private:
    std::span<T> items_;
};

}  // namespace likwid_auto::core
