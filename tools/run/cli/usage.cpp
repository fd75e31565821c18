// The texts of --help and --version.
#include "tools/run/cli/request.h"

namespace likwid_auto::run {
namespace {

constexpr std::string_view own_usage = R"(Usage: likwid-auto [OPTION]... [--] COMMAND [ARGUMENT]...
Runs an unmodified program, measures its OpenMP regions, threads and markers,
and prints a report.

What to measure:
  -C CPUS             pin threads to these CPUs: 0-3, S0:0-3, E:N:8:1:2, M:scatter
  -c CPUS             check the list, and measure without pinning
  -g, --group GROUP   a group or an event string; repeat it for several
  -s, --skip MASK     leave unpinned the pthreads whose bits are set (hexadecimal)
      --mpi           time the MPI calls of a program that loads MPI late
      --no-mpi        leave MPI calls untimed
      --trace         also keep each thread's events, for a timeline
      --scale 1,2,4   run once with each thread count, and say what stops it scaling.
                      It sets OMP_NUM_THREADS, and fills in {threads} or {ranks}
      --repeat N      with --scale: run each count N times, taking turns
      --config FILE   read settings from FILE instead of ./likwid-auto.yaml
  -q, --quiet         print no messages but errors
  -t TIME             also print the counts of each CPU every TIME, such as 500ms
  -V, --verbose 0-3   say more about what the profiler does
  -m, -f, -M, -T      accepted from likwid-perfctr; markers always count

The report:
      --full          every section and row, and not only the first screen
      --likwid        LIKWID's tables
  -O                  LIKWID's CSV
      --stats         LIKWID's STAT tables, even for one thread
  -o, --output FILE   write it to FILE: LIKWID's tables for .txt, JSON for .json,
                      a page for .html, else LIKWID's CSV.
                      %h is the host, %p the pid, %r the rank and %j the job

Questions, with no command:
      --check         what this machine allows, and how to allow more
      --check --measure   also run known kernels, and compare the counts
      --topology, -i  sockets, cores, caches and the domains of CPU expressions
      --cpus CPUS     the list that an expression gives
  -a                  list the groups
  -e, -E TEXT         list the events, or those with TEXT in their names
  -H -g GROUP         describe a group
      --explain -g GROUP  its events' encodings and its formulas
      --arch NAME     answer -a, -e, -H or --explain for another CPU, such as zen4
  -h, --help          this text
  -v, --version       the version

Examples:
  likwid-auto ./app                                  time every region
  likwid-auto -C S0:0-7 -g FLOPS_DP -g MEM -- ./app  pin, and count two groups
  likwid-auto -g cycles,instructions -o run.csv ./app
  likwid-auto --scale 1,2,4 --repeat 3 -- ./app      find what stops it scaling
  likwid-auto mpirun -n 4 ./app                      find the late rank
  mpirun -n 4 likwid-auto -C N ./app                 pin inside each rank's mask

The status is the command's; 2 for bad usage or settings; 126 or 127 if the
command cannot be started. See also: man likwid-auto, likwid-auto-report --help
)";

constexpr std::string_view perfctr_usage = R"(Usage: likwid-perfctr -C CPUS -g GROUP [OPTION]... COMMAND [ARGUMENT]...
This is likwid-auto, with the flags and the output of LIKWID's likwid-perfctr.

  -C CPUS             pin the command's threads to these CPUs, and count them there
  -c CPUS             count all that runs on these CPUs, where that is allowed
      --execpid       with -c, count only the command
  -g, --group GROUP   a group or an event string; repeat it for several
  -m, --marker        report the command's markers, and not the whole run
  -t TIME             print the counts every TIME, such as 500ms, on stderr
  -S TIME             run no command, and count the CPUs for TIME
  -s, --skip MASK     leave unpinned the pthreads whose bits are set (hexadecimal)
  -O                  CSV instead of tables
      --stats         the STAT tables, even for one CPU
  -o, --output FILE   write to FILE: tables for .txt, else CSV
  -q, --quiet         print no messages but errors
  -f, -M, -T          accepted, with no effect

  -a, -e, -E TEXT     list the groups or the events
  -H -g GROUP         describe a group
  -i, --info          describe the machine
  -p                  list the affinity domains, or with -c the CPUs that it gives
  -h, -v              this text, or the version
)";

constexpr std::string_view pin_usage = R"(Usage: likwid-pin [-c CPUS] [OPTION]... COMMAND [ARGUMENT]...
This is likwid-auto, with the flags of LIKWID's likwid-pin. It pins the command's
threads, and measures nothing.

  -c, -C CPUS         0-3, S0:0-3, E:N:8:1:2, M:scatter; all CPUs by default
  -s, --skip MASK     leave unpinned the pthreads whose bits are set (hexadecimal)
  -i, -m              interleave memory over those CPUs' NUMA nodes, or bind it to them
  -p                  list the affinity domains, or with -c the CPUs that it gives
  -d TEXT             the delimiter of that list
  -q, --quiet         print no messages but errors
  -V, --verbose 0-3   say more about what the profiler does
  -S, --sweep         accepted; memory is not swept
  -h, -v              this text, or the version
)";

}  // namespace

std::string_view usage(Name name) {
    return name == Name::likwid_auto ? own_usage : name == Name::likwid_perfctr ? perfctr_usage : pin_usage;
}

std::string version(Name name) {
    std::string own = "likwid-auto " LIKWID_AUTO_VERSION;
    if (name == Name::likwid_auto) return own;
    return (name == Name::likwid_perfctr ? "likwid-perfctr" : "likwid-pin") + (" -- Version 5.5.0 (" + own + ")");
}

}  // namespace likwid_auto::run
