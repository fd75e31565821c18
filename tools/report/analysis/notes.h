// The notes under a report: why something is missing, estimated or unfinished.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Keeps each note once, however many processes have it.
class NoteCollector {
public:
    void add_process(const profile::Profile& stored);
    [[nodiscard]] std::vector<std::string> finish(const Report& report);

private:
    void add(std::string note);

    std::vector<std::string> notes_;
    std::set<std::string> seen_;
};

}  // namespace likwid_auto::report
