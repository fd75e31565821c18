description: The part that every hardware group begins with
metrics:
  Runtime (RDTSC) [s]: time
  CPI: CYCLES/INSTRUCTIONS
variants:
  # LIKWID does not know these CPUs, and scripts know their events by perf's names.
  - architectures: [hybrid, ADLN]
    events: &generic {INSTRUCTIONS: instructions, CYCLES: cycles, CPU_NS: task-clock}
    define: &usual {LINE: 64}
    metrics: &by_cpu_time
      Clock [MHz]: &clock 1e3*CYCLES/CPU_NS
    counters: {FIXC0: INSTRUCTIONS, FIXC1: CYCLES}
    order: Runtime (RDTSC) [s], CPI, Clock [MHz]
  - architectures: intel_slots
    events: &intel {INSTRUCTIONS: INSTR_RETIRED_ANY, CYCLES: CPU_CLK_UNHALTED_CORE, REF_CYCLES: CPU_CLK_UNHALTED_REF}
    likwid_only: {FIXED_SLOTS: TOPDOWN_SLOTS}
    define: *usual
    metrics: &by_reference
      Runtime unhalted [s]: CYCLES*inverseClock
      Clock [MHz]: 1e-6*CYCLES/REF_CYCLES/inverseClock
    counters: {FIXC0: INSTRUCTIONS, FIXC1: CYCLES, FIXC2: REF_CYCLES, FIXC3: FIXED_SLOTS}
    order: &x86 Runtime (RDTSC) [s], Runtime unhalted [s], Clock [MHz], CPI
  - architectures: intel
    events: *intel
    define: *usual
    metrics: *by_reference
    counters: {FIXC0: INSTRUCTIONS, FIXC1: CYCLES, FIXC2: REF_CYCLES}
    order: *x86
  - architectures: amd
    events: {INSTRUCTIONS: RETIRED_INSTRUCTIONS, CYCLES: CPU_CLOCKS_UNHALTED, CPU_NS: task-clock}
    # These two need privileges, and a system call for each reading.
    likwid_only: {APERF: ACTUAL_CPU_CLOCK, MPERF: MAX_CPU_CLOCK}
    define: *usual
    metrics:
      Runtime unhalted [s]: CYCLES*inverseClock
      Clock [MHz]: *clock
    counters: {FIXC1: APERF, FIXC2: MPERF, PMC0: INSTRUCTIONS, PMC1: CYCLES}
    order: *x86
  - architectures: arm64fx
    events: &arm {INSTRUCTIONS: INST_RETIRED, CYCLES: CPU_CYCLES, CPU_NS: task-clock}
    define: {LINE: 256}
    metrics: *by_cpu_time
    counters: &arm_counters {PMC0: INSTRUCTIONS, PMC1: CYCLES}
    order: &arm_order Runtime (RDTSC) [s], CPI
  - architectures: arm
    events: *arm
    define: *usual
    metrics: *by_cpu_time
    counters: *arm_counters
    order: *arm_order
  - architectures: generic
    events: *generic
    define: *usual
    metrics: *by_cpu_time
