// A marker's tag as one thread knows it. Shared by the files that implement core/regions/markers.h.
#pragma once

#include <cstring>

#include "core/regions/markers.h"

namespace likwid_auto::core {

/// One cache line holds all that a repeated Start needs, so that many tags cost little more than one.
struct Tag {
    static constexpr std::size_t inline_bytes = 16;

    std::array<char, inline_bytes> first_bytes{};
    OpenMarker* open = nullptr;
    // The last Start's surroundings, and where it led.
    std::uint64_t surroundings = UINT64_MAX;
    ThreadRow* row = nullptr;
    const Context* context = nullptr;
    Site* site = nullptr;
    std::uint64_t size = 0;

    RowSlot* slots = nullptr;  // All its rows, under every parent and group.
    std::uint64_t calls = 0;   // These two are kept only while groups rotate.
    std::uint64_t last_ticks = 0;

    [[nodiscard]] bool is(std::string_view text) const noexcept {
        if (text.size() != size) return false;
        return std::memcmp(text.data(), size <= inline_bytes ? first_bytes.data() : site->text.data(), size) == 0;
    }
};

struct OpenMarker {
    Meter meter;
    Scope scope;
    Tag* tag = nullptr;
    ThreadRow* row = nullptr;  // Null if collection was stopped when it started.
    SocketMeter* sockets = nullptr;
    OpenMarker* next = nullptr;  // Started earlier.
    OpenMarker* later = nullptr;
};

[[nodiscard]] inline Tag* find_tag(const Thread& thread, std::string_view text) noexcept {
    if (text.data() == nullptr || thread.ledger == nullptr) return nullptr;
    return thread.ledger->tags.find({hash_text(text)}, [&](const Tag& tag) { return tag.is(text); });
}

/// Makes the tag known to the thread. Null, with a warning, if it is unusable or there is no room.
[[nodiscard]] Tag* add_tag(Thread& thread, std::string_view text) noexcept;

}  // namespace likwid_auto::core
