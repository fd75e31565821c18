// Writes the profile's "history" and "trace". Their readers are declared in profile/json_input.h.
#pragma once

#include "profile/profile.h"
#include "support/json_writer.h"

namespace likwid_auto::profile {

void write_history(JsonWriter& json, const History& history);
void write_trace(JsonWriter& json, const Trace& trace);

}  // namespace likwid_auto::profile
