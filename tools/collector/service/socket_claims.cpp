#include "tools/collector/service/socket_claims.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <map>

#include "core/base/table.h"

namespace likwid_auto::collector {

SocketClaims::~SocketClaims() {
    if (descriptor_ >= 0) close(descriptor_);
}

/// A claim is a read lock on one byte. Each key has a range of bytes, and the place in that range is the rank. If two
/// ranks claim at the same moment, or if locks fail, both count, which costs some coverage and nothing else.
int SocketClaims::claim(std::uint64_t key, int rank) {
    constexpr off_t ranks = off_t{1} << 31;
    const off_t first = static_cast<off_t>(key >> 33) * ranks;
    if (descriptor_ < 0) descriptor_ = open(meeting_place_.c_str(), O_RDONLY | O_CLOEXEC);
    const auto holder_in = [&](off_t start, off_t length) -> std::optional<int> {
        struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length, .l_pid = 0};
        if (fcntl(descriptor_, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK || lock.l_start < first) return {};
        return static_cast<int>(lock.l_start - first);
    };
    const bool is_ours = rank == 0 || holder_in(first + rank, 1);  // By a script around this program, say.
    if (const auto other = is_ours ? std::nullopt : holder_in(first, ranks)) return *other;
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = first + rank, .l_len = 1, .l_pid = 0};
    fcntl(descriptor_, F_OFD_SETLK, &lock);
    return rank;
}

void SocketClaims::settle(config::Planned& planned, std::uint64_t job) {
    if (!planned.settings.rank) return;
    const std::span counters(planned.plan->socket_counters.data(), planned.plan->socket_counter_count);
    std::map<int, std::uint64_t> keys;  // By socket. Ranks that count other events do not stand in for each other.
    for (const core::SocketCounter& counter : counters) {
        if (!counter.needs_register) continue;
        std::uint64_t& key = keys.try_emplace(counter.socket, job).first->second;
        for (const std::uint64_t part :
             {std::uint64_t{counter.cpu}, std::uint64_t{counter.encoding.type}, counter.encoding.config})
            key = core::mix(key, part);
    }
    for (const auto& [socket, key] : keys) {
        const int holder = claim(key, *planned.settings.rank);
        if (holder == *planned.settings.rank) continue;
        for (core::SocketCounter& counter : counters) counter.left_to_other_rank |= counter.socket == socket;
        planned.notes.push_back(fmt::format(
            "Rank {} counted the socket-wide events of its socket for all ranks there, in the regions that it ran.",
            holder));
    }
}

}  // namespace likwid_auto::collector
