// The application's side of the record: mapping it and appending to it.
#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include "core/base/mutex.h"
#include "core/base/system.h"
#include "core/record/record.h"

namespace likwid_auto::core {

/// The mapping lasts as long as the address space.
class RecordWriter {
public:
    /// Maps a record that a collector can share, and returns its descriptor, or -errno.
    /// The mapping holds a lock on the file until the address space ends: that is how the collector learns of it.
    [[nodiscard]] int map_shared() noexcept;
    /// Maps a record for this process alone.
    [[nodiscard]] bool map_private() noexcept;
    /// A forked child will not get the mapping. Call it after starting the collector, which Valgrind does by a fork.
    void keep_from_children() const noexcept;

    [[nodiscard]] Header& header() const noexcept { return *header_; }
    [[nodiscard]] const Plan& plan() const noexcept {
        return *reinterpret_cast<const Plan*>(reinterpret_cast<const char*>(header_) + plan_offset);
    }
    /// All that has been written, from the header on.
    [[nodiscard]] std::span<const char> contents() noexcept;

    /// The entry's number among its type, and where its text went. The number is 0 if the record is full.
    struct Appended {
        std::uint32_t number = 0;
        std::string_view text;
    };

    template <typename Entry>
    Appended append(EntryType type, Entry entry, std::string_view text = {}) noexcept {
        if constexpr (requires { entry.text_bytes; }) entry.text_bytes = static_cast<std::uint32_t>(text.size());
        const Place place = append_bytes(type, {reinterpret_cast<const char*>(&entry), sizeof entry}, text, 0);
        if (place.start == nullptr) return {};
        return {place.number, {place.start + sizeof entry, text.size()}};
    }

    /// Null if the record is full.
    template <typename RowType>
    RowType* append_row(EntryType type, RowKey key) noexcept {
        RowType row;
        row.key = key;
        const std::size_t counter_bytes = RowType::bytes(key.counter_count) - sizeof row;
        return reinterpret_cast<RowType*>(
            append_bytes(type, {reinterpret_cast<const char*>(&row), sizeof row}, {}, counter_bytes).start);
    }

    template <typename Entry>
    struct Placed {
        Entry* entry = nullptr;  // Null if the record is full.
        std::uint32_t number = 0;
    };

    /// For an entry that the caller goes on writing to.
    template <typename Entry>
    Placed<Entry> place(EntryType type, const Entry& entry) noexcept {
        const Place place = append_bytes(type, {reinterpret_cast<const char*>(&entry), sizeof entry}, {}, 0);
        return {reinterpret_cast<Entry*>(place.start), place.number};
    }

    /// Null if the record is full.
    ConstructRow* append_construct_row(std::uint32_t construct, std::uint32_t thread,
                                       std::uint32_t team_size) noexcept {
        return place(EntryType::construct_row,
                     ConstructRow{.construct = construct, .thread = thread, .team_size = team_size})
            .entry;
    }

    /// These two give null if the record has little room. The ring's pages are not yet present.
    [[nodiscard]] ThreadLog* append_log() noexcept;
    [[nodiscard]] TraceRing* append_trace_ring(TraceOwner owner, std::uint64_t capacity) noexcept;

    void append_note(std::string_view text) noexcept;

private:
    struct Place {
        char* start = nullptr;
        std::uint32_t number = 0;
    };

    void adopt(void* mapping, std::size_t mapped_bytes, std::size_t capacity_bytes) noexcept;
    Place append_bytes(EntryType type, std::string_view head, std::string_view text, std::size_t zero_bytes) noexcept;
    bool make_room(std::size_t end, std::size_t present_end) noexcept;

    Mutex mutex_;
    Header* header_ = nullptr;
    char* view_ = nullptr;  // The largest mapping so far. Earlier ones stay, since rows are used through them.
    std::size_t mapped_bytes_ = 0;
    std::size_t capacity_bytes_ = 0;
    std::size_t used_bytes_ = first_entry_offset;
    std::size_t present_bytes_ = first_entry_offset;
    std::array<std::uint32_t, 32> counts_{};
};

}  // namespace likwid_auto::core
