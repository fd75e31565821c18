// The launcher's commands about counters. Each prints to stdout and returns the exit status.
// Bad input (an unknown group or architecture) throws InputError.
// An empty `architecture` means this machine's. Each of `groups` is a group name, a file or an event string.
#pragma once

#include <string>
#include <vector>

namespace likwid_auto::run {

/// --check: what this machine allows, and the remedy for what it does not.
int check_machine();

/// --check --measure: runs kernels with known counts, and compares the measured counts with them. If `groups` is empty,
/// it uses all groups that have a kernel. Returns 1 if a count is outside its tolerance.
int measure_kernels(const std::vector<std::string>& groups);

/// -a
int print_groups(const std::string& architecture);

/// -e with an empty `pattern`; -E with one, which selects the names that contain it in any letter case.
int print_events(const std::string& pattern, const std::string& architecture);

/// -H
int print_group_help(const std::vector<std::string>& groups, const std::string& architecture);

/// --explain. Empty `groups`: the default group.
int explain_groups(const std::vector<std::string>& groups, const std::string& architecture);

}  // namespace likwid_auto::run
