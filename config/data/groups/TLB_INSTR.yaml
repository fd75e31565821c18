description: Instruction TLB misses
help: >-
  As in LIKWID, a miss is one that needs a walk of the page tables. The rate is per instruction, and the duration is
  that of one walk.
include: _CORE
metrics:
  L1 ITLB misses: CODE_WALKS
  L1 ITLB miss rate: CODE_WALKS/INSTRUCTIONS
variants:
  - architectures: haswell_core
    events: &older {CODE_WALKS: ITLB_MISSES_CAUSES_A_WALK, CODE_WALK_CYCLES: ITLB_MISSES_WALK_DURATION}
    metrics: &duration
      L1 ITLB miss duration [Cyc]: CODE_WALK_CYCLES/CODE_WALKS
    counters: &counters {FIXC3: , PMC0: CODE_WALKS, PMC1: CODE_WALK_CYCLES}
  - architectures: broadwell_core
    events: *older
    metrics:
      L1 ITLB miss duration: CODE_WALK_CYCLES/CODE_WALKS
    counters: *counters
  - architectures: skylake_core
    events: {CODE_WALKS: ITLB_MISSES_CAUSES_A_WALK, CODE_WALK_CYCLES: ITLB_MISSES_WALK_ACTIVE}
    metrics: *duration
    counters: *counters
  - architectures: skylake_up
    events: {CODE_WALKS: ITLB_MISSES_WALK_COMPLETED, CODE_WALK_CYCLES: ITLB_MISSES_WALK_ACTIVE}
    metrics: *duration
    counters: *counters
