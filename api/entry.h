// What every function of the C API shares: one lock, and no exception across the boundary.
#pragma once

#include <cmath>
#include <exception>
#include <mutex>
#include <string_view>

namespace likwid_auto::api {

inline constexpr double not_a_number = NAN;

/// Prints one line on stderr, unless that would block.
void warn(std::string_view message) noexcept;

[[nodiscard]] std::recursive_mutex& api_mutex() noexcept;

/// Runs `body` under the lock. If it throws, prints the error and returns `on_failure`.
template <typename Result>
Result guarded(Result on_failure, const auto& body) noexcept {
    try {
        const std::lock_guard lock(api_mutex());
        return body();
    } catch (const std::exception& error) {
        warn(error.what());
        return on_failure;
    }
}

void guarded(const auto& body) noexcept {
    guarded(0, [&] {
        body();
        return 0;
    });
}

/// Returns a pointer to `list[index]`, or null if the index is out of range.
[[nodiscard]] auto* element(auto& list, int index) {
    return index >= 0 && index < std::ssize(list) ? &list[static_cast<std::size_t>(index)] : nullptr;
}

/// The process-wide instance of `State`, created at first use. It is never destroyed, since programs call the finalize
/// functions from their own exit handlers.
template <typename State>
[[nodiscard]] State& global() {
    static auto* const state = new State();
    return *state;
}

}  // namespace likwid_auto::api
