description: Clock frequency and cycles per instruction
metrics:
  Runtime (RDTSC) [s]: time
  CPI: CYCLES/INSTRUCTIONS
variants:
  - architectures: [haswell, haswellEP, broadwell, broadwellEP, broadwellD, skylake, skylakeX, ICL, TGL, RKL, ICX, SPR, GNR, SRF, knl]
    events: {INSTRUCTIONS: INSTR_RETIRED_ANY, CYCLES: CPU_CLK_UNHALTED_CORE, REF_CYCLES: CPU_CLK_UNHALTED_REF}
    metrics:
      Runtime unhalted [s]: CYCLES*inverseClock
      Clock [MHz]: 1e-6*CYCLES/REF_CYCLES/inverseClock
  - architectures: amd
    events: {INSTRUCTIONS: RETIRED_INSTRUCTIONS, CYCLES: CPU_CLOCKS_UNHALTED, CPU_NS: task-clock}
    metrics:
      Runtime unhalted [s]: CYCLES*inverseClock
      Clock [MHz]: &clock 1e3*CYCLES/CPU_NS
  - architectures: arm
    events: {INSTRUCTIONS: INST_RETIRED, CYCLES: CPU_CYCLES, CPU_NS: task-clock}
    metrics:
      Clock [MHz]: *clock
  - architectures: generic
    events: {INSTRUCTIONS: instructions, CYCLES: cycles, CPU_NS: task-clock}
    metrics:
      Clock [MHz]: *clock
