#include "core/base/memory.h"

#include <sys/mman.h>

#include <cstdint>
#include <mutex>

#include "core/base/system.h"

namespace likwid_auto::core {
namespace {

constexpr std::size_t block_bytes = std::size_t{64} << 10;
constexpr std::size_t cache_line_bytes = 64;

struct Allocator {
    Mutex mutex;
    char* next = nullptr;
    std::size_t left = 0;
};
constinit Allocator allocator;

char* map_present(std::size_t bytes) noexcept {
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return block == MAP_FAILED ? nullptr : static_cast<char*>(block);
}

}  // namespace

void* allocate(std::size_t bytes, std::size_t alignment) noexcept {
    if (alignment > cache_line_bytes) return nullptr;
    // Whole cache lines, so that no two threads' data share one.
    bytes = (bytes + cache_line_bytes - 1) & ~(cache_line_bytes - 1);
    if (bytes >= block_bytes / 2) return map_present(bytes);

    const std::lock_guard lock(allocator.mutex);
    if (allocator.next == nullptr || bytes > allocator.left) {
        char* block = map_present(block_bytes);
        if (block == nullptr) return nullptr;
        allocator.next = block;
        allocator.left = block_bytes;
    }
    char* memory = allocator.next;
    allocator.next += bytes;
    allocator.left -= bytes;
    return memory;
}

void populate(const void* start, std::size_t bytes, bool writable) noexcept {
    constexpr int populate_read = 22;  // MADV_POPULATE_READ and _WRITE, which older headers lack.
    constexpr int populate_write = 23;
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    const std::uintptr_t into_page = address % static_cast<std::uintptr_t>(getpagesize());
    madvise(reinterpret_cast<void*>(address - into_page), bytes + into_page, writable ? populate_write : populate_read);
}

void reset_allocator_after_fork() noexcept { new (&allocator) Allocator(); }

}  // namespace likwid_auto::core
