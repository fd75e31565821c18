// The profile's file format, which docs/formats.md describes.
#pragma once

#include <filesystem>

#include "profile/profile.h"

namespace likwid_auto::profile {

/// The value of a profile's first key, by which the file is known.
inline constexpr std::string_view format_name = "likwid-auto-profile";
/// Goes up only when an older reader would misread the file. New keys need no new version.
inline constexpr int format_version = 1;

/// The activities and categories that the first release stored. A later activity has its column after a thread's
/// counts, and a later category's key is written even if it is 0. A file that lacks either has not measured it.
inline constexpr std::span first_activities(core::activities.data(), 4);
inline constexpr std::span later_activities(first_activities.data() + 4, core::activities.end());
inline constexpr Category last_category_of_first_release = Category::lock;

[[nodiscard]] std::string to_json(const Profile& profile);

/// Throws InputError for a file that is damaged, too large or of a version that this release cannot read.
[[nodiscard]] Profile read_profile(const std::filesystem::path& path);
/// The same for text in memory. Messages begin with `name`.
[[nodiscard]] Profile parse_profile(std::string_view text, const std::string& name);

}  // namespace likwid_auto::profile
