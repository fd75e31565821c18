// The source around a line, where this machine has it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace likwid_auto::report {

struct Excerpt {
    int first_line = 1;
    std::vector<std::string> lines;
    bool edited = false;  // The file has changed since the run began, so its lines may have moved.
};

/// Reads each file once.
class SourceLines {
public:
    /// Empty unless the file has `line`.
    [[nodiscard]] std::optional<Excerpt> around(const std::string& file, int line, int before, int after,
                                                double run_started_at);
    /// Why around() gave nothing, with the remedy.
    [[nodiscard]] std::string why_missing(const std::string& file, int line);

private:
    struct File {
        std::vector<std::string> lines;
        double modified_at = 0;
        std::string problem{};
    };
    const File& file_at(const std::string& path);
    static File read_source(const std::string& path);

    std::map<std::string, File> files_;
};

}  // namespace likwid_auto::report
