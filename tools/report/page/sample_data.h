// What the page draws of a region's samples: its hot spots, its flame graph, and its source with each line's share.
#pragma once

#include "support/json_writer.h"
#include "tools/report/model/model.h"
#include "tools/report/page/source_lines.h"

namespace likwid_auto::report {

/// Writes the fields `source` or `noSource`, `hot`, `flame` and `hotSource`, as far as the region has them.
void write_code_fields(JsonWriter& json, const Report& report, std::size_t region, SourceLines& sources);

}  // namespace likwid_auto::report
