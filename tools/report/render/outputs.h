// The report's formats.
#pragma once

#include <iosfwd>

#include "support/json_writer.h"
#include "tools/report/model/model.h"

namespace likwid_auto::report {

void write_table(const Report& report, const Options& options, std::ostream& out);
/// The parts of LIKWID's layouts that the launcher prints too.
[[nodiscard]] inline std::string likwid_rule() { return std::string(80, '-'); }
[[nodiscard]] std::string likwid_banner(const profile::Machine& machine, const Options& options);
/// LIKWID quotes nothing and its readers split at every comma, so a name must not hold one.
[[nodiscard]] std::string likwid_csv_cell(const std::string& name);

void write_likwid(const Report& report, const Options& options, std::ostream& out);
void write_json(const Report& report, std::ostream& out);
void write_csv(const Report& report, const Options& options, std::ostream& out);
/// Throws InputError if the run was not sampled.
void write_folded(const Report& report, std::ostream& out);

/// Compares two runs, as a table or JSON. Returns whether a region or the whole run slowed by more than
/// `limit_percent`. Throws InputError if there is a limit and a run is incomplete, since a crash would pass for a
/// speed-up.
bool write_diff(const Report& before, const Report& after, std::optional<double> limit_percent, const Options& options,
                std::ostream& out);

template <class Value>
std::optional<Value> only_if(bool known, const Value& value) {
    return known ? std::optional(value) : std::nullopt;
}

// json_schema and write_site_fields are shared by the JSON of a report and of a diff.
inline constexpr int json_schema = 1;
void write_site_fields(JsonWriter& json, const profile::Site& site);

// The JSON's `hot` with its counts of samples, and its `sampling`.
void write_hot_fields(JsonWriter& json, const Report& report, const HotSpots& hot);
void write_sampling(JsonWriter& json, const Report& report);
/// The JSON's `mpi`.
void write_job(JsonWriter& json, const Report& report);

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
[[nodiscard]] std::string defuse_formula(std::string text);

}  // namespace likwid_auto::report
