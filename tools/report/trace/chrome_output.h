// Writes a timeline in Chrome's trace event format, which Perfetto opens.
#pragma once

#include "support/files.h"
#include "tools/report/trace/timeline.h"

namespace likwid_auto::report {

void write_chrome_trace(const Report& report, Timeline& timeline, const TextSink& out);

}  // namespace likwid_auto::report
