// A study as a table and as JSON.
#pragma once

#include <iosfwd>

#include "support/json_writer.h"
#include "tools/report/scaling/study.h"

namespace likwid_auto::report {

void write_study_table(const Study& study, const Options& options, std::ostream& out);
/// The object's fields. The page draws the same ones.
void write_study_fields(JsonWriter& json, const Study& study);
void write_study_json(const Study& study, std::ostream& out);

}  // namespace likwid_auto::report
