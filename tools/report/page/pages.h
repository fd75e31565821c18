// The HTML pages: each is one file that makes no request.
#pragma once

#include <iosfwd>

#include "tools/report/scaling/study.h"

namespace likwid_auto::report {

void write_report_page(const Report& report, const Options& options, std::ostream& out);
void write_study_page(const Study& study, std::ostream& out);

}  // namespace likwid_auto::report
