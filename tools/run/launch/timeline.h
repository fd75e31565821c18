// LIKWID's timeline mode: a line of counts for each group and interval.
#pragma once

#include <filesystem>
#include <fstream>

#include "profile/formula.h"
#include "tools/run/launch/cpu_watch.h"

namespace likwid_auto::run {

class Timeline {
public:
    /// Writes the header to `file`, or to stderr if that is empty. Throws InputError.
    Timeline(CpuWatch& watch, const std::vector<profile::Group>& groups, const std::filesystem::path& file,
             bool as_csv);

    /// Reads the counters, and writes what they have counted since the last call.
    void write_interval() noexcept;
    [[nodiscard]] bool has_failed() const { return file_.is_open() && !file_; }

private:
    [[nodiscard]] std::string header() const;
    void write(const std::string& text);

    CpuWatch& watch_;
    const std::vector<profile::Group>& groups_;
    std::vector<profile::GroupFormulas> formulas_;
    bool as_csv_;
    std::ofstream file_;
};

}  // namespace likwid_auto::run
