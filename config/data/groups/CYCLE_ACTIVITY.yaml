description: Cycles without execution, and with loads outstanding
help: >-
  Despite their names, which are LIKWID's, the last three metrics are the cycles in which a load that missed L1, one
  that missed L2, or any load was outstanding. The core may have executed other work meanwhile.
include: _CORE
metrics:
  Cycles without execution [%]: 100*STALLED/CYCLES
  Cycles without execution due to L1D [%]: 100*L1_MISS_PENDING/CYCLES
  Cycles without execution due to L2 [%]: 100*L2_MISS_PENDING/CYCLES
  Cycles without execution due to memory loads [%]: 100*LOAD_PENDING/CYCLES
variants:
  - architectures: [pre_skylake, skylake_core]
    events:
      L2_MISS_PENDING: CYCLE_ACTIVITY_CYCLES_L2_PENDING
      LOAD_PENDING: CYCLE_ACTIVITY_CYCLES_LDM_PENDING
      L1_MISS_PENDING: CYCLE_ACTIVITY_CYCLES_L1D_PENDING
      STALLED: CYCLE_ACTIVITY_CYCLES_NO_EXECUTE
    counters: &counters {PMC0: L2_MISS_PENDING, PMC1: LOAD_PENDING, PMC2: L1_MISS_PENDING, PMC3: STALLED}
  - architectures: skylake_up
    events:
      L2_MISS_PENDING: CYCLE_ACTIVITY_CYCLES_L2_MISS
      LOAD_PENDING: CYCLE_ACTIVITY_CYCLES_MEM_ANY
      L1_MISS_PENDING: CYCLE_ACTIVITY_CYCLES_L1D_MISS
      STALLED: CYCLE_ACTIVITY_STALLS_TOTAL
    counters: *counters
