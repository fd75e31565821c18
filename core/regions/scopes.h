// Regions that the program names with a tag, and opens and closes itself. An adapter finds the thread's Tag for a name,
// and gets a handle from begin_scope() to pass to end_scope(). Call all of these as bookkeeping.
#pragma once

#include <cstring>

#include "core/regions/ended_call.h"

namespace likwid_auto::core {

/// A name as one thread knows it. The first cache line holds all that a repeated begin_scope() needs, so that many tags
/// cost little more than one.
struct Tag {
    static constexpr std::size_t inline_bytes = 16;

    std::array<char, inline_bytes> first_bytes{};
    NamedScope* open = nullptr;  // The handle of its latest scope, while that is open.
    /// The parent context and the group of the last call. While they stay the same, so do `row` and `context`.
    std::uint64_t parent_and_group = UINT64_MAX;
    ThreadRow* row = nullptr;
    const Context* context = nullptr;
    Site* site = nullptr;
    std::uint32_t size = 0;
    RegionKind kind{};  // This and the next are copied from the site, to keep to this cache line.
    bool splits_waits = false;

    RowSlot* slots = nullptr;  // All its rows, under every parent and group.
    std::uint64_t calls = 0;   // These two are kept only while groups rotate.
    std::uint64_t last_ticks = 0;
    const Tag* added_before = nullptr;

    [[nodiscard]] bool is(std::string_view text) const noexcept {
        if (text.size() != size) return false;
        if (size > inline_bytes) return text == site->text;
        // Two words that may overlap save the call of memcmp.
        if (size >= 8) return ends_agree<std::uint64_t>(text.data());
        return size >= 4 ? ends_agree<std::uint32_t>(text.data())
                         : std::equal(text.begin(), text.end(), first_bytes.begin());
    }

    template <typename Word>
    [[nodiscard]] bool ends_agree(const char* text) const noexcept {
        const std::size_t last = size - sizeof(Word);
        return std::memcmp(text, first_bytes.data(), sizeof(Word)) == 0 &&
               std::memcmp(text + last, first_bytes.data() + last, sizeof(Word)) == 0;
    }
};

/// One open call. Its address is the handle.
struct NamedScope {
    Meter meter;
    Scope scope;
    Tag* tag = nullptr;
    ThreadRow* row = nullptr;  // Null if it is skipped, or collection was stopped when it began.
    SocketMeter* sockets = nullptr;
    NamedScope* earlier = nullptr;  // These two link the thread's open ones, in the order in which they began.
    NamedScope* later = nullptr;
    bool settled = false;  // It is open, and neither in the middle of beginning nor of ending.
};

/// Null if the thread has not used that name. A `text` with a null data() stands for a null pointer.
[[nodiscard]] inline Tag* find_tag(Thread& thread, RegionKind kind, std::string_view text) noexcept {
    if (text.data() == nullptr || thread.row_set == nullptr) return nullptr;
    // Most names are literals, so their address is a good guess, and saves hashing them.
    Tag*& guess = thread.tag_guesses[word(text.data()) / 4 % thread.tag_guesses.size()];
    if (guess != nullptr && guess->kind == kind && guess->is(text)) [[likely]]
        return guess;
    return guess = thread.row_set->tags.find({hash_text(text), static_cast<std::uint64_t>(kind)},
                                             [&](const Tag& tag) { return tag.is(text); });
}

/// Makes the name known to the thread. Null, with a warning, if it is unusable or there is no room.
[[nodiscard]] Tag* add_tag(Thread& thread, RegionKind kind, std::string_view text) noexcept;
/// False, with a warning, for a null or overlong name.
[[nodiscard]] bool is_usable_tag(Process& process, std::string_view text) noexcept;

/// Null if there is no room. Scopes may end in any order, but on the thread that began them.
/// If it `may_be_skipped`, it is not measured once the collector has marked its site as excluded.
[[nodiscard]] NamedScope* begin_scope(Thread& thread, Tag& tag, bool may_be_skipped = false) noexcept;
/// Records the call. Unless the result is null, pass it to deliver() once the bookkeeping is over.
[[nodiscard]] EndedCall* end_scope(Thread& thread, NamedScope& handle) noexcept;
/// Closes it without recording a call. Its row stays flagged as open.
void abandon_scope(Thread& thread, NamedScope& handle) noexcept;
/// `parent` ends while named scopes that began inside it stay open. Their calls then count under `new_parent`.
void move_out_of(Thread& thread, const Scope& parent, const Context* new_parent) noexcept;
/// After one of these functions was cut short by a jump: drops the scope that it was working on, and keeps the others.
void repair_scopes(Thread& thread) noexcept;

}  // namespace likwid_auto::core
