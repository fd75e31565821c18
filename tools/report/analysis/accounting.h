// Where a process's wall time went.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

[[nodiscard]] Accounting account(const profile::Profile& stored, std::size_t process);
/// The same parts for the finished calls of one parallel region.
[[nodiscard]] Accounting account_team(const profile::Times& team);

struct Slice {
    std::string_view key;  // In JSON.
    std::string_view label;
    double seconds;
};

/// The parts that add up to the wall time.
[[nodiscard]] std::vector<Slice> slices_of(const Accounting& run);
[[nodiscard]] Parts parts_of(const Accounting& run);

}  // namespace likwid_auto::report
