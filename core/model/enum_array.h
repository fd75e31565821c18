// An array with one element for each value of an enum whose last enumerator is `count`.
#pragma once

#include <algorithm>
#include <array>

namespace likwid_auto::core {

template <typename Enum, typename T>
struct EnumArray : std::array<T, static_cast<std::size_t>(Enum::count)> {
    constexpr T& operator[](Enum index) noexcept { return this->data()[static_cast<std::size_t>(index)]; }
    constexpr const T& operator[](Enum index) const noexcept { return this->data()[static_cast<std::size_t>(index)]; }

    constexpr void add(const EnumArray& more, T weight = 1) noexcept {
        for (std::size_t i = 0; i < more.size(); ++i) this->data()[i] += weight * more.data()[i];
    }

    /// The sum of the elements from `first` on. It passes over NaN, which stands for a time that was not measured.
    [[nodiscard]] constexpr T sum(Enum first = {}) const noexcept {
        T total = 0;
        for (const T* next = &(*this)[first]; next != this->end(); ++next) total += std::max(T{0}, *next);
        return total;
    }
};

/// Whether a table has a row for each enumerator, in order. A row that lacks a column leaves its last one, `name`,
/// empty.
template <typename Enum, typename Row>
consteval bool is_complete(const EnumArray<Enum, Row>& table) {
    return std::ranges::all_of(table, [&](const Row& row) { return &table[row.id] == &row && !row.name.empty(); });
}

}  // namespace likwid_auto::core
