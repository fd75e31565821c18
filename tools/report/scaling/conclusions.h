// A study in words.
#pragma once

#include "tools/report/scaling/study.h"

namespace likwid_auto::report {

/// "4 threads", "2 ranks" or "2 ranks x 4 threads", by what the study varies.
[[nodiscard]] std::string scale_text(const Study& study, const Scale& scale);
/// "1 thread to 4 threads, 3 runs each".
[[nodiscard]] std::string study_facts(const Study& study);
/// For the whole program at the largest scale.
[[nodiscard]] std::string verdict_text(const Study& study);

/// Adds the findings, and the warnings and notes that follow from the scales.
void add_conclusions(Study& study);

}  // namespace likwid_auto::report
