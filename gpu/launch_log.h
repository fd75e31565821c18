// Remembers who made each launch, by CUPTI's correlation id, for the records that come later.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

namespace likwid_auto::gpu {

/// A launch may produce no record, or many as a graph does, so an entry is never known to be done with. The oldest
/// entry is dropped when the log is full.
template <typename Owner>
class LaunchLog {
public:
    explicit LaunchLog(std::size_t most_launches) : most_launches_(most_launches) {}

    struct Launch {
        std::uint64_t id = 0;  // The correlation id, extended to 64 bits so that it does not wrap round.
        Owner owner{};
    };

    /// Threads may add their launches slightly out of order.
    void add(std::uint32_t correlation, Owner owner) {
        const std::uint64_t id = widen(correlation);
        auto place = launches_.end();
        while (place != launches_.begin() && place[-1].id > id) --place;
        launches_.insert(place, {id, owner});
        if (launches_.size() <= most_launches_) return;
        forgotten_id_ = launches_.front().id;
        launches_.pop_front();
    }

    /// Null if there was no such launch, or it is forgotten.
    [[nodiscard]] const Launch* find(std::uint32_t correlation) const {
        const std::uint64_t id = widen(correlation);
        const auto found = std::ranges::lower_bound(launches_, id, {}, &Launch::id);
        return found != launches_.end() && found->id == id ? &*found : nullptr;
    }

    [[nodiscard]] bool has_forgotten(std::uint32_t correlation) const { return widen(correlation) <= forgotten_id_; }
    [[nodiscard]] std::uint64_t latest_id() const { return launches_.empty() ? 0 : launches_.back().id; }

private:
    /// Extends a correlation id to 64 bits: returns the id nearest to the latest launch's that has these low 32 bits.
    [[nodiscard]] std::uint64_t widen(std::uint32_t correlation) const {
        if (launches_.empty()) return (std::uint64_t{1} << 32) + correlation;
        const auto ahead = static_cast<std::int32_t>(correlation - static_cast<std::uint32_t>(latest_id()));
        return latest_id() + static_cast<std::uint64_t>(std::int64_t{ahead});
    }

    std::size_t most_launches_;
    std::deque<Launch> launches_;
    std::uint64_t forgotten_id_ = 0;
};

}  // namespace likwid_auto::gpu
