// Passes on a variadic list of machine words without knowing its length. Both ABIs let a callee ignore extra ones.
#pragma once

#include <array>
#include <cstdarg>
#include <tuple>

namespace likwid_auto::preload {

template <std::size_t most>
[[nodiscard]] std::array<void*, most> take_words(std::va_list list, std::size_t count = most) noexcept {
    std::array<void*, most> words{};
    for (std::size_t i = 0; i < count && i < most; ++i) words[i] = va_arg(list, void*);
    return words;
}

template <typename Function, std::size_t most, typename... Leading>
void call_with_words(Function* function, const std::array<void*, most>& words, Leading... leading) {
    std::apply([&](auto... rest) { function(leading..., rest...); }, words);
}

}  // namespace likwid_auto::preload
