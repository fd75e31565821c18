description: Data TLB misses
help: A rate is per instruction. A miss in the L2 TLB costs a walk of the page tables; huge pages make those rarer.
include: _CORE
metrics:
  L1 DTLB misses: TLB_MISSES
  L1 DTLB miss rate: TLB_MISSES/INSTRUCTIONS
  L2 DTLB misses: WALKS
  L2 DTLB miss rate: WALKS/INSTRUCTIONS
variants:
  - architectures: skylake_up
    help: &intel >-
      An L1 miss is a hit in the L2 TLB or a walk. LIKWID counts only the walks under that name, so its figures can be
      far smaller; they are our L2 misses. A duration is that of one walk, and needs two more registers than most of
      these CPUs have free.
    events:
      LOAD_L2_HITS: DTLB_LOAD_MISSES_STLB_HIT
      LOAD_WALKS: DTLB_LOAD_MISSES_WALK_COMPLETED
      STORE_L2_HITS: DTLB_STORE_MISSES_STLB_HIT
      STORE_WALKS: DTLB_STORE_MISSES_WALK_COMPLETED
    optional: {LOAD_WALK_CYCLES: DTLB_LOAD_MISSES_WALK_ACTIVE, STORE_WALK_CYCLES: DTLB_STORE_MISSES_WALK_ACTIVE}
    define: &sums {WALKS: LOAD_WALKS+STORE_WALKS, TLB_MISSES: LOAD_L2_HITS+STORE_L2_HITS+WALKS}
    metrics: &by_access
      L1 DTLB load misses: LOAD_L2_HITS+LOAD_WALKS
      L1 DTLB load miss rate: (LOAD_L2_HITS+LOAD_WALKS)/INSTRUCTIONS
      L1 DTLB load miss duration [Cyc]: LOAD_WALK_CYCLES/LOAD_WALKS
      L1 DTLB store misses: STORE_L2_HITS+STORE_WALKS
      L1 DTLB store miss rate: (STORE_L2_HITS+STORE_WALKS)/INSTRUCTIONS
      L1 DTLB store miss duration [Cyc]: STORE_WALK_CYCLES/STORE_WALKS
    counters: &counters {FIXC3: , PMC0: LOAD_WALKS, PMC1: STORE_WALKS, PMC2: LOAD_WALK_CYCLES, PMC3: STORE_WALK_CYCLES}
    order: &order L1 DTLB load misses, L1 DTLB load miss rate, L1 DTLB load miss duration [Cyc],
      L1 DTLB store misses, L1 DTLB store miss rate, L1 DTLB store miss duration [Cyc]
  - architectures: haswell_core
    help: *intel
    events: &older
      LOAD_L2_HITS: DTLB_LOAD_MISSES_STLB_HIT
      LOAD_WALKS: DTLB_LOAD_MISSES_CAUSES_A_WALK
      STORE_L2_HITS: DTLB_STORE_MISSES_STLB_HIT
      STORE_WALKS: DTLB_STORE_MISSES_CAUSES_A_WALK
    optional: &durations
      LOAD_WALK_CYCLES: DTLB_LOAD_MISSES_WALK_DURATION
      STORE_WALK_CYCLES: DTLB_STORE_MISSES_WALK_DURATION
    define: *sums
    metrics: *by_access
    counters: *counters
    order: *order
  - architectures: broadwell_core
    help: *intel
    events: *older
    optional: *durations
    define: *sums
    metrics:
      L1 DTLB load misses: LOAD_L2_HITS+LOAD_WALKS
      L1 DTLB load miss rate: (LOAD_L2_HITS+LOAD_WALKS)/INSTRUCTIONS
      L1 DTLB load miss duration: LOAD_WALK_CYCLES/LOAD_WALKS
      L1 DTLB store misses: STORE_L2_HITS+STORE_WALKS
      L1 DTLB store miss rate: (STORE_L2_HITS+STORE_WALKS)/INSTRUCTIONS
      L1 DTLB store miss duration: STORE_WALK_CYCLES/STORE_WALKS
    counters: *counters
    order: L1 DTLB load misses, L1 DTLB load miss rate, L1 DTLB load miss duration,
      L1 DTLB store misses, L1 DTLB store miss rate, L1 DTLB store miss duration
  - architectures: amd
    events: {TLB_MISSES: L1_DTLB_MISS_ALL, WALKS: L1_DTLB_MISS_ANY_L2_MISS}
  - architectures: arm64fx
    events: {TLB_MISSES: L1D_TLB_REFILL, WALKS: L2D_TLB_REFILL}
  - architectures: arm
    events: {TLB_MISSES: L1D_TLB_REFILL, WALKS: DTLB_WALK}
