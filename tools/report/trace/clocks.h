// Puts the traces of a run's processes on one time axis, and says how well their hosts' clocks agree.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Turns a process's own time since its start into that of the run.
struct ProcessClock {
    double start_s = 0;
    double rate = 1;
};

struct Alignment {
    std::vector<ProcessClock> clocks;  // One for each source. The first traced process starts at 0.
    /// By how much the times of two hosts may be off against each other. Empty if that is not known.
    std::optional<double> error_s;
    std::string text;  // The same in a sentence, with the method.
};

/// Some source must have a trace.
[[nodiscard]] Alignment align_clocks(const std::vector<Source>& sources);

}  // namespace likwid_auto::report
