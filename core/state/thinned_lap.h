// What a thread keeps while its waits, tasks or MPI calls are too short to measure in full: see
// core/regions/thinning.h.
#pragma once

#include "core/counters/time_governor.h"
#include "core/model/activities.h"
#include "core/record/record.h"

namespace likwid_auto::core {

struct ConstructSlot;
struct RowSlot;

/// Tells, without reading the clock, that little time can have passed since a thread last read it.
class PulseWatch {
public:
    /// No clock gets this far, and no stray write to the record is likely to have this value.
    static constexpr std::uint64_t no_beat = 0xD1B5'4A32'D192'ED03;

    void attach(Header& header, std::uint64_t microsecond) noexcept {
        header_ = &header;
        microsecond_ = microsecond;
    }

    /// Asks the collector to keep its pulse going. Until it beats, nothing is recent.
    void ask_for_pulse() const noexcept;

    [[nodiscard]] std::uint64_t current_beat() const noexcept {
        return header_->pulse.beat.load(std::memory_order_relaxed);
    }
    [[nodiscard]] std::uint64_t noted_beat() const noexcept { return beat_; }
    [[nodiscard]] bool is_recent() const noexcept { return current_beat() == beat_; }
    [[nodiscard]] std::uint64_t last_reading() const noexcept { return last_reading_; }

    void note_reading(std::uint64_t now) noexcept {
        const std::uint64_t beat = current_beat();
        beat_ = beat != 0 && elapsed(beat, now) < 3 * Pulse::period_us * microsecond_ ? beat : no_beat;
        last_reading_ = now;
    }
    /// Until the next reading, nothing is recent.
    void forget() noexcept { beat_ = no_beat; }

    [[nodiscard]] bool is_long(std::uint64_t length) const noexcept {
        return length >= SiteTiming::long_us * microsecond_;
    }

    /// The length of an untimed interval that ends at `now`, if it has turned out long, and otherwise 0. It began soon
    /// after the last reading, or the pulse would have forced another. The beat itself may have taken the thread's CPU
    /// for a moment, so the threshold is higher here.
    [[nodiscard]] std::uint64_t long_length(std::uint64_t now) const noexcept {
        const std::uint64_t length = elapsed(last_reading_, now);
        return !is_recent() && is_long(length / 4) ? length : 0;
    }

private:
    Header* header_ = nullptr;
    std::uint64_t beat_ = no_beat;  // As of the last reading.
    std::uint64_t last_reading_ = 0;
    std::uint64_t microsecond_ = 0;
};

/// A lap of a team's member in which it works and waits by turns. An interval lasts from one change of its activity or
/// task to the next. A wait for a lock is an interval inside such a one.
struct ThinnedLap {
    /// A site whose intervals may go untimed.
    struct OpenSite {
        ConstructSlot* site = nullptr;
        Activity activity{};
        ConstructSlot* task = nullptr;  // For a lock: the task that takes it.
    };

    struct KnownSite {
        const void* address = nullptr;
        ConstructSlot* site = nullptr;
    };

    PulseWatch watch;                                 // Nothing is recent outside a lap.
    std::uint64_t change_beat = PulseWatch::no_beat;  // The watch's, while the interval under way is not timed.
    ConstructSlot* own_code = nullptr;                // It stands for the region's code outside tasks.
    // The lock that has been asked for and not yet taken, by whether its wait is timed.
    ConstructSlot* counted_lock = nullptr;
    ConstructSlot* timed_lock = nullptr;
    Activity idle{};                    // What a wait for tasks or at a barrier counts as.
    std::array<KnownSite, 16> known{};  // Locks and tasks of the region `known_in`, by their addresses.
    const RowSlot* known_in = nullptr;

    std::uint64_t since = 0;       // When the interval under way began, or 0 if it is not timed.
    std::uint64_t lock_since = 0;  // When `timed_lock` was asked for.
    bool is_drawn = false;         // The interval is timed for its site's mean, and for no other reason.
    bool has_locks = false;        // The lap has had one.
    std::uint64_t locked = 0;      // Its waits for locks.
    std::uint32_t changes = 0;
    std::uint32_t readings = 0;
    std::uint32_t untimed = 0;
    std::uint32_t open_count = 0;
    std::array<OpenSite, 16> open{};

    [[nodiscard]] KnownSite& place_of(const void* address) noexcept { return known[word(address) / 16 % known.size()]; }
};

}  // namespace likwid_auto::core
