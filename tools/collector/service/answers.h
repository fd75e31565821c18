// Tells the application's listeners the names that only we know.
#pragma once

#include "tools/collector/builder/profile_builder.h"

namespace likwid_auto::collector {

/// Fills in the mailbox's answer. It is empty for a subject that does not exist.
void answer_question(RecordReader& record, ProfileBuilder& builder, const std::vector<profile::Group>& groups);

}  // namespace likwid_auto::collector
