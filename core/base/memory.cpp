#include "core/base/memory.h"

#include <sys/mman.h>

#include <cstdint>

#include "core/base/system.h"

namespace likwid_auto::core {
namespace {

constexpr std::size_t block_bytes = std::size_t{64} << 10;
constexpr std::size_t cache_line_bytes = 64;

/// The first cache line of each block. There is no lock, which a forked child could inherit.
struct Block {
    std::atomic<std::size_t> used_bytes{0};
};
constinit std::atomic<Block*> current_block{nullptr};

char* map_present(std::size_t bytes) noexcept {
    const Permit may_populate(SYS_mmap);
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (may_populate ? MAP_POPULATE : 0);
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return block == MAP_FAILED ? nullptr : static_cast<char*>(block);
}

}  // namespace

void* allocate(std::size_t bytes, std::size_t alignment) noexcept {
    if (alignment > cache_line_bytes) return nullptr;
    // Whole cache lines, so that no two threads' data share one.
    bytes = (bytes + cache_line_bytes - 1) & ~(cache_line_bytes - 1);
    if (bytes >= block_bytes / 2) return map_present(bytes);

    for (Block* block = current_block;;) {
        const std::size_t offset = block == nullptr ? block_bytes : block->used_bytes.fetch_add(bytes);
        if (offset < block_bytes && bytes <= block_bytes - offset) return reinterpret_cast<char*>(block) + offset;
        char* memory = map_present(block_bytes);
        if (memory == nullptr) return nullptr;
        if (current_block.compare_exchange_strong(block, new (memory) Block{cache_line_bytes + bytes}))
            return memory + cache_line_bytes;
        munmap(memory, block_bytes);  // Another thread was quicker.
    }
}

void populate(const void* start, std::size_t bytes, bool writable) noexcept {
    constexpr int populate_read = 22;  // MADV_POPULATE_READ and _WRITE, which older headers lack.
    constexpr int populate_write = 23;
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    const std::uintptr_t into_page = address % static_cast<std::uintptr_t>(getpagesize());
    system_call(SYS_madvise, address - into_page, bytes + into_page, writable ? populate_write : populate_read);
}

}  // namespace likwid_auto::core
