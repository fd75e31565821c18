// A hash table from two words to a pointer, in the library's own memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/base/memory.h"
#include "core/base/mutex.h"

namespace likwid_auto::core {

struct Key {
    std::uint64_t first = 0;
    std::uint64_t second = 0;

    bool operator==(const Key&) const = default;
};

[[nodiscard]] inline std::uint64_t word(const void* pointer) noexcept {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

[[nodiscard]] inline std::uint64_t mix(std::uint64_t first, std::uint64_t second) noexcept {
    const auto product = static_cast<__uint128_t>(first ^ 0x9E3779B97F4A7C15) * (second ^ 0xD1B54A32D192ED03);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

[[nodiscard]] inline std::uint64_t hash_text(std::string_view text) noexcept {
    std::uint64_t hash = text.size();
    std::uint64_t piece = 0;
    for (; text.size() >= sizeof piece; text.remove_prefix(sizeof piece)) {
        std::memcpy(&piece, text.data(), sizeof piece);
        hash = mix(hash, piece);
    }
    piece = 0;
    for (const char letter : text) piece = piece << 8 | static_cast<unsigned char>(letter);
    return mix(hash, piece);
}

/// Entries are never removed. Several may share a key, and `find` tells them apart with a predicate.
template <typename T>
class Table {
public:
    template <typename Predicate>
    [[nodiscard]] T* find(Key key, Predicate&& matches) const noexcept {
        if (cells_ == nullptr) return nullptr;
        for (std::size_t i = mix(key.first, key.second);; ++i) {
            const Cell& cell = cells_[i & mask_];
            if (cell.value == nullptr) return nullptr;
            if (cell.key == key && matches(*cell.value)) return cell.value;
        }
    }

    [[nodiscard]] T* find(Key key) const noexcept {
        return find(key, [](const T&) { return true; });
    }

    /// Returns `value`, or null if it is null or there is no memory.
    T* insert(Key key, T* value) noexcept {
        const SignalsBlocked blocked;  // A handler that never returned would leave the table half changed.
        if (value == nullptr || (2 * size_ >= mask_ && !grow())) return nullptr;
        place({key, value});
        ++size_;
        return value;
    }

private:
    struct Cell {
        Key key;
        T* value = nullptr;
    };

    void place(const Cell& cell) noexcept {
        std::size_t i = mix(cell.key.first, cell.key.second);
        while (cells_[i & mask_].value != nullptr) ++i;
        cells_[i & mask_] = cell;
    }

    bool grow() noexcept {
        const std::size_t old_count = cells_ == nullptr ? 0 : mask_ + 1;
        const std::size_t count = old_count == 0 ? 8 : 2 * old_count;
        Cell* cells = create<Cell>(count);
        if (cells == nullptr) return false;
        const Cell* old = cells_;
        cells_ = cells;
        mask_ = count - 1;
        for (std::size_t i = 0; i < old_count; ++i) {
            if (old[i].value != nullptr) place(old[i]);
        }
        return true;
    }

    Cell* cells_ = nullptr;
    std::size_t mask_ = 0;
    std::size_t size_ = 0;
};

}  // namespace likwid_auto::core
