#include "preload/annotations/names.h"

#include <array>
#include <atomic>

#include "core/base/table.h"

namespace likwid_auto::preload {
namespace {

// It takes no lock, which a forked child could inherit.
constinit std::array<std::atomic<const char*>, 16384> registered_names{};

}  // namespace

std::uint32_t register_name(std::string_view name) noexcept {
    constexpr std::size_t reach = 256;
    char* copy = nullptr;
    const std::size_t home = core::hash_text(name);
    for (std::size_t step = 0; name.data() != nullptr && step < reach; ++step) {
        const std::size_t place = (home + step) % registered_names.size();
        const char* held = registered_names[place].load();
        if (held == nullptr) {
            if (copy == nullptr && (copy = core::create<char>(name.size() + 1)) == nullptr) break;
            name.copy(copy, name.size());
            if (registered_names[place].compare_exchange_strong(held, copy)) held = copy;
        }
        if (held == name) return static_cast<std::uint32_t>(place + 1);
    }
    return 0;
}

std::string_view registered_name(std::uint64_t number) noexcept {
    const char* name = number - 1 < registered_names.size() ? registered_names[number - 1].load() : nullptr;
    return name == nullptr ? "" : name;
}

}  // namespace likwid_auto::preload
