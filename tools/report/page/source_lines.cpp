#include "tools/report/page/source_lines.h"

#include <sys/stat.h>

#include <algorithm>
#include <sstream>

#include "support/files.h"

namespace likwid_auto::report {
namespace {

/// Only source files may be shown. A profile from someone else could name any file on this machine, and the page may be
/// passed on.
bool is_source_code(const std::filesystem::path& path) {
    const auto extensions = words(
        ".C .CC .CP .CPP .CXX .C++ .CU .CUH .H .HH .HPP .HXX .INC .INL .IPP .TCC .TPP .TXX "
        ".F .FOR .FPP .F77 .F90 .F95 .F03 .F08 .F18 .PYX .RS");
    return std::ranges::count(extensions, upper(path.extension().string())) > 0;
}

/// A tab would be shown as a control character.
std::string without_tabs(std::string_view line) {
    constexpr std::size_t tab_cells = 4;
    std::string text;
    for (const char byte : line) byte == '\t' ? text.append(tab_cells - text.size() % tab_cells, ' ') : text += byte;
    return text;
}

}  // namespace

SourceLines::File SourceLines::read_source(const std::string& path) {
    constexpr std::size_t limit_bytes = std::size_t{16} << 20;
    constexpr std::size_t longest_line = 200;
    std::error_code error;
    const auto real = std::filesystem::canonical(path, error);
    struct stat status {};
    if (error == std::errc::no_such_file_or_directory)
        return {{}, 0, "The file was not at this path when the page was made. Make the page where the source is."};
    if (error || stat(real.c_str(), &status) != 0)
        return {{}, 0, fmt::format("The file could not be read: {}.", error.message())};
    if (!is_source_code(real)) return {{}, 0, "The page shows only files whose names end as those of source code do."};
    File file{{}, static_cast<double>(status.st_mtim.tv_sec)};
    try {
        std::istringstream text(read_text_file(real, limit_bytes));
        for (std::string line; std::getline(text, line);) {
            if (line.ends_with('\r')) line.pop_back();
            file.lines.push_back(without_tabs(std::string_view(line).substr(0, longest_line)));
        }
    } catch (const InputError& failure) {
        file.problem = fmt::format("The file could not be read: {}.", failure.what());
    }
    return file;
}

const SourceLines::File& SourceLines::file_at(const std::string& path) {
    const auto [place, is_new] = files_.try_emplace(path);
    if (is_new) place->second = read_source(path);
    return place->second;
}

std::string SourceLines::why_missing(const std::string& file, int line) {
    if (line <= 0 || file.empty())
        return "The binary has no line numbers. Compile with -g, or install its debug symbols, and run it again.";
    const File& found = file_at(file);
    if (!found.problem.empty()) return found.problem;
    return fmt::format(
        "The file has changed since the build: it now has only {}. Rebuild and run again, or restore it.",
        counted_noun(found.lines.size(), "line"));
}

std::optional<Excerpt> SourceLines::around(const std::string& file, int line, int before, int after,
                                           double run_started_at) {
    if (line <= 0) return std::nullopt;
    const File& found = file_at(file);
    const std::vector<std::string>& lines = found.lines;
    const int count = static_cast<int>(lines.size());
    if (line > count) return std::nullopt;
    const int first = std::max(1, line - before);
    return Excerpt{first,
                   {lines.begin() + (first - 1), lines.begin() + std::min(count, line + after)},
                   found.modified_at > run_started_at};
}

}  // namespace likwid_auto::report
