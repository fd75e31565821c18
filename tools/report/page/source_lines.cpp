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

}  // namespace

SourceLines::File SourceLines::read_source(const std::string& path) {
    constexpr std::size_t limit_bytes = std::size_t{16} << 20;
    constexpr std::size_t longest_line = 200;
    std::error_code error;
    const auto real = std::filesystem::canonical(path, error);
    struct stat status {};
    if (error || !is_source_code(real) || stat(real.c_str(), &status) != 0) return {};
    File file{{}, static_cast<double>(status.st_mtim.tv_sec)};
    try {
        std::istringstream text(read_text_file(real, limit_bytes));
        for (std::string line; std::getline(text, line);) {
            if (line.ends_with('\r')) line.pop_back();
            file.lines.push_back(line.substr(0, longest_line));
        }
    } catch (const InputError&) {
        return {};  // The page says that the source is not available.
    }
    return file;
}

std::optional<Excerpt> SourceLines::around(const std::string& file, int line, int before, int after,
                                           double run_started_at) {
    if (line <= 0) return std::nullopt;
    const auto [place, is_new] = files_.try_emplace(file);
    if (is_new) place->second = read_source(file);
    const std::vector<std::string>& lines = place->second.lines;
    const int count = static_cast<int>(lines.size());
    if (line > count) return std::nullopt;
    const int first = std::max(1, line - before);
    return Excerpt{first,
                   {lines.begin() + (first - 1), lines.begin() + std::min(count, line + after)},
                   place->second.modified_at > run_started_at};
}

}  // namespace likwid_auto::report
