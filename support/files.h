// Reads users' text files, and writes output files atomically, so that no reader sees half of one.
#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>

#include "support/text.h"

namespace likwid_auto {

/// A regular file's bytes without a UTF-8 BOM. Throws InputError if it is unreadable, too large or UTF-16.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// Whether the path names a device or a descriptor, such as /dev/stdout, which is written and not replaced.
[[nodiscard]] bool is_stream(const std::filesystem::path& path);

/// Writes a temporary file beside `path` and renames it to `path`. So a symbolic link at `path` is replaced and never
/// followed, and an older file survives a failure. Throws InputError.
void write_output_file(const std::filesystem::path& path, std::string_view text);

/// Takes a file's text piece by piece.
using TextSink = std::function<void(std::string_view)>;
/// The same for a text that is too large to hold. If `produce` throws, no file is replaced.
void stream_output_file(const std::filesystem::path& path, const std::function<void(const TextSink&)>& produce);

struct OutputFile {
    std::filesystem::path path;
    std::string_view text;
};

/// Exchanges the names of two files, and returns whether it could.
using Swap = bool (*)(const char*, const char*);

/// The same for files that belong together: none is replaced until all are written. `swap` is tried before renaming.
void write_output_files(std::initializer_list<OutputFile> files, Swap swap = nullptr);

}  // namespace likwid_auto
