// An array with one element for each value of an enum whose last enumerator is `count`.
#pragma once

#include <algorithm>
#include <array>

namespace likwid_auto::core {

template <typename Enum, typename T>
struct EnumArray : std::array<T, static_cast<std::size_t>(Enum::count)> {
    constexpr T& operator[](Enum index) noexcept { return this->data()[static_cast<std::size_t>(index)]; }
    constexpr const T& operator[](Enum index) const noexcept { return this->data()[static_cast<std::size_t>(index)]; }

    // The loops are unrolled because each marker call runs them, and -O2 leaves them as loops.
    constexpr void add(const EnumArray& more, T weight = 1) noexcept {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < static_cast<std::size_t>(Enum::count); ++i)
            this->data()[i] += weight * more.data()[i];
    }

    /// The sum of the elements from `first` on. It passes over NaN, which stands for a time that was not measured.
    [[nodiscard]] constexpr T sum(Enum first = {}) const noexcept {
        T total = 0;
#pragma GCC unroll 8
        for (auto i = static_cast<std::size_t>(first); i < static_cast<std::size_t>(Enum::count); ++i)
            total += std::max(T{0}, this->data()[i]);
        return total;
    }
};

/// Whether a table has a row for each enumerator, in order. A row that lacks a column has an empty `name`, its last.
template <typename Enum, typename Row>
consteval bool is_complete(const EnumArray<Enum, Row>& table) {
    return std::ranges::all_of(table, [&](const Row& row) { return &table[row.id] == &row && !row.name.empty(); });
}

}  // namespace likwid_auto::core
