// Writes the profile's "mpi". Its reader is declared in profile/json_input.h.
#pragma once

#include "profile/mpi.h"
#include "support/json_writer.h"

namespace likwid_auto::profile {

void write_mpi(JsonWriter& json, const Mpi& mpi);

}  // namespace likwid_auto::profile
