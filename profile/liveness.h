// Tells a checkpoint of a live process from the last one of a job that was killed together with its collector.
//
// A collector holds a lock on one byte of the directory that it writes to, which the kernel releases when it dies.
// That is exact, and works across containers. Another machine cannot see the lock, and goes by the checkpoint's age.
#pragma once

#include <filesystem>

#include "profile/profile.h"

namespace likwid_auto::profile {

/// Held by the collector of the process with this token, for as long as it may write again.
class WriterLock {
public:
    WriterLock(const std::filesystem::path& directory, std::string_view token);
    ~WriterLock();
    WriterLock(const WriterLock&) = delete;
    WriterLock& operator=(const WriterLock&) = delete;

    /// For Process::writer. Empty if the directory cannot be locked.
    [[nodiscard]] const std::string& place() const { return place_; }

private:
    int fd_;
    std::string place_;
};

/// Whether the WriterLock with that place and token is held, for the directory of `file`. Empty if it cannot be seen.
[[nodiscard]] std::optional<bool> is_locked(std::string_view place, std::string_view token,
                                            const std::filesystem::path& file);

enum class Liveness : std::uint8_t {
    ended,    // It is no checkpoint.
    live,     // Or there is no sign to the contrary.
    gone,     // The collector has died.
    overdue,  // The next checkpoint should have come long ago.
};

/// Of a process whose profile is in `file`.
[[nodiscard]] Liveness liveness(const Process& process, std::string_view token, const std::filesystem::path& file);

/// Whether `file` is a profile whose liveness is `live`. It reads only the file's start.
[[nodiscard]] bool is_live_checkpoint(const std::filesystem::path& file, std::string_view token);

}  // namespace likwid_auto::profile
