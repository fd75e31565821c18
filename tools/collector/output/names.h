// Gives each process a file name of its own, also when processes on several machines want the same one.
#pragma once

#include <filesystem>
#include <functional>

#include "profile/liveness.h"
#include "tools/collector/input/application.h"

namespace likwid_auto::collector {

/// Calls `write` with the first free name of `wanted`, `wanted.2`, `wanted.3` and so on, and returns that name. No
/// other process can take it until `write` has returned.
std::filesystem::path write_under_free_name(const std::filesystem::path& wanted, const Application& application,
                                            const profile::WriterLock& lock,
                                            const std::function<void(const std::filesystem::path&)>& write);

/// Whether another process has replaced our marker file, as it may if we were suspended for long.
[[nodiscard]] bool was_taken_over(const std::filesystem::path& name, const Application& application);

/// Whether we may not replace what is there. In a directory such as /tmp, only its owner can replace a file or a link.
[[nodiscard]] bool is_in_the_way(const std::filesystem::path& path);

[[nodiscard]] inline std::filesystem::path with_suffix(std::filesystem::path path, const char* suffix) {
    return path += suffix;
}

}  // namespace likwid_auto::collector
