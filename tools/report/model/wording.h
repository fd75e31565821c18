// Formats numbers and names for the human-readable outputs. Unknown is "n/a", and nothing is rounded to 0.
#pragma once

#include <optional>
#include <string>

#include "support/text.h"
#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Seconds, without the unit: "1.250", "0.000042".
[[nodiscard]] std::string seconds_text(std::optional<double> seconds);
/// Puts "~" before a number that is an estimate.
[[nodiscard]] std::string marked_if(bool is_estimate, const std::string& number);
/// The same for a wait. One too short to matter is "<0.0001".
[[nodiscard]] std::string wait_text(std::optional<double> seconds);
/// With the unit that suits it: "12.5 ms".
[[nodiscard]] std::string duration_text(std::optional<double> seconds);
/// Without the percent sign: "12.5".
[[nodiscard]] std::string percent_text(double part, std::optional<double> whole);
/// Whole numbers in full, and others with at least four digits.
[[nodiscard]] std::string number_text(std::optional<double> number);
/// With commas between thousands. An estimate begins with "~".
[[nodiscard]] std::string count_text(const Count& count);
/// An event's or metric's label. perf's clock events get " [ns]" appended, since their names have no unit.
[[nodiscard]] std::string label_text(const LabelledGroup& labelled, std::size_t label);

/// "rank 3", "pid 4711", or a plain marker file's name.
[[nodiscard]] std::string process_name(const Source& source);
/// "rank 3" or "ranks 0-3, 7". The numbers must be sorted.
[[nodiscard]] std::string ranks_text(std::span<const int> ranks);
/// "MPI_Recv at halo (cg.c:88)", or only the function if `caller` is empty.
[[nodiscard]] std::string mpi_call_text(const std::string& function, const std::string& caller);
/// "in MPI_Recv at halo (cg.c:88), inside solve", "outside MPI, inside solve" or "outside MPI and all regions".
[[nodiscard]] std::string whereabouts_text(const Report& report, const Rank& rank);
/// "finished", "exited without MPI_Finalize", "still running" or "killed".
[[nodiscard]] std::string_view state_text(RankState state);
/// The last two together: "killed, in MPI_Recv at halo (cg.c:88)".
[[nodiscard]] std::string unfinished_text(const Report& report, const Rank& rank);
/// A wait that is not known well enough is ">0.250" if it is at least a tenth of the time, and otherwise "n/a".
[[nodiscard]] std::string mpi_wait_text(const profile::MpiCalls& calls);
/// "4.80 kB".
[[nodiscard]] std::string size_text(double bytes);
/// "4.80 kB", "<=1.05 MB" or "n/a". Empty for calls that move no data.
[[nodiscard]] std::string bytes_text(const profile::MpiCalls& calls);
/// What the breakdown is of: " in rank 3", ", mean of 8 ranks", or empty.
[[nodiscard]] std::string breakdown_scope(const Report& report);
/// "src/jacobi.c:42", or empty.
[[nodiscard]] std::string place_of(const std::string& file, int line);
/// "between mg.cpp:1277 and :1386", "before mg.cpp:12" or "after mg.cpp:80".
[[nodiscard]] std::string gap_name(const Report& report, const Gap& gap);
/// The run's warnings, and then one if the filters hide findings.
[[nodiscard]] std::vector<std::string> warning_texts(const Report& report);
/// "2 threads slept through their lives: logger, watchdog", or empty.
[[nodiscard]] std::string idle_threads_text(const Report& report);
/// Amdahl's bound, or empty where the serial part is so small that the figure would only be its noise.
[[nodiscard]] std::optional<double> telling_speedup_limit(const Accounting& run);
/// The program's name, or else the first file's.
/// Empty if no profile has an estimate of it.
[[nodiscard]] std::string own_cost_text(const Report& report);
[[nodiscard]] std::string run_name(const Report& report);
/// "1.250 s, 2 threads, on n01, peak memory 52.1 MB, system time 0.012 s".
[[nodiscard]] std::string run_facts(const Report& report);

}  // namespace likwid_auto::report
