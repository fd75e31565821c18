// Builds text in a fixed buffer, with no allocation and no regard for the application's locale.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <string_view>

namespace likwid_auto::core {

/// What does not fit is dropped, and overflowed() says so.
template <std::size_t capacity>
class TextBuffer {
public:
    TextBuffer& operator<<(std::string_view text) noexcept {
        overflowed_ = overflowed_ || text.size() > capacity - size_;
        size_ += text.copy(text_.data() + size_, capacity - size_);
        text_[size_] = '\0';
        return *this;
    }

    TextBuffer& operator<<(char letter) noexcept { return *this << std::string_view(&letter, 1); }

    template <std::integral Integer>
    TextBuffer& operator<<(Integer value) noexcept {
        return number(value);
    }

    /// Takes std::to_chars's arguments.
    template <typename... Arguments>
    TextBuffer& number(Arguments... arguments) noexcept {
        std::array<char, 32> digits{};
        const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), arguments...).ptr;
        return *this << std::string_view(digits.data(), static_cast<std::size_t>(end - digits.data()));
    }

    [[nodiscard]] std::string_view view() const noexcept { return {text_.data(), size_}; }
    [[nodiscard]] const char* c_str() const noexcept { return text_.data(); }
    [[nodiscard]] bool overflowed() const noexcept { return overflowed_; }

    void clear() noexcept {
        size_ = 0;
        text_[0] = '\0';
        overflowed_ = false;
    }

private:
    std::array<char, capacity + 1> text_{};
    std::size_t size_ = 0;
    bool overflowed_ = false;
};

[[nodiscard]] constexpr bool is_control(char letter) noexcept {
    return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F';
}

/// The last part of a path.
[[nodiscard]] constexpr std::string_view base_name(std::string_view path) noexcept {
    path.remove_prefix(path.rfind('/') + 1);
    return path;
}

}  // namespace likwid_auto::core
