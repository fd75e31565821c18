description: TLB misses
help: A rate is per instruction, and a ratio is per request to that TLB.
include: _CORE
variants:
  - architectures: [zen, zen2]
    events: {ACCESSES: DATA_CACHE_ACCESSES, L2_HITS: L1_DTLB_MISS_ANY_L2_HIT, WALKS: L1_DTLB_MISS_ANY_L2_MISS}
    metrics:
      L1 DTLB request rate: ACCESSES/INSTRUCTIONS
      L1 DTLB miss rate: (L2_HITS+WALKS)/INSTRUCTIONS
      L1 DTLB miss ratio: (L2_HITS+WALKS)/ACCESSES
      L2 DTLB request rate: (L2_HITS+WALKS)/INSTRUCTIONS
      L2 DTLB miss rate: WALKS/INSTRUCTIONS
      L2 DTLB miss ratio: WALKS/(L2_HITS+WALKS)
    counters: {PMC1: ACCESSES, PMC2: L2_HITS, PMC3: WALKS}
  - architectures: amd
    help: >-
      It needs more events than there are registers, so the counts are estimates; TLB_DATA's are exact. From Zen 4 on,
      AMD does not document the event for data accesses.
    events:
      ACCESSES: DATA_CACHE_ACCESSES
      L2_HITS: L1_DTLB_MISS_ANY_L2_HIT
      WALKS: L1_DTLB_MISS_ANY_L2_MISS
      CODE_L2_HITS: L1_ITLB_MISS_L2_ITLB_HIT
      CODE_WALKS: L1_ITLB_MISS_L2_ITLB_MISS_ANY
      CODE_L1_HITS: L1_ITLB_HITS
    define: {CODE_MISSES: CODE_L2_HITS+CODE_WALKS}
    metrics:
      L1 DTLB miss rate: (L2_HITS+WALKS)/INSTRUCTIONS
      L1 DTLB miss ratio: (L2_HITS+WALKS)/ACCESSES
      L2 DTLB request rate: (L2_HITS+WALKS)/INSTRUCTIONS
      L2 DTLB miss rate: WALKS/INSTRUCTIONS
      L2 DTLB miss ratio: WALKS/(L2_HITS+WALKS)
      L1 ITLB miss rate: CODE_MISSES/INSTRUCTIONS
      L1 ITLB miss ratio: CODE_MISSES/(CODE_L1_HITS+CODE_MISSES)
      L2 ITLB request rate: CODE_MISSES/INSTRUCTIONS
      L2 ITLB miss rate: CODE_WALKS/INSTRUCTIONS
      L2 ITLB miss ratio: CODE_WALKS/CODE_MISSES
    counters: {PMC1: ACCESSES, PMC2: L2_HITS, PMC3: WALKS, PMC4: CODE_L2_HITS, PMC5: CODE_WALKS}
  - architectures: neoverse
    help: It needs more events than there are registers, so the counts are estimates; TLB_DATA's are exact.
    events: {DATA: L1D_TLB, CODE: L1I_TLB, SECOND: L2D_TLB, DATA_REFILLS: L1D_TLB_REFILL, CODE_REFILLS: L1I_TLB_REFILL,
             SECOND_REFILLS: L2D_TLB_REFILL}
    metrics:
      L1 DTLB accesses: DATA
      L1 ITLB accesses: CODE
      L2 DTLB accesses: SECOND
      L1 DTLB refills: DATA_REFILLS
      L1 ITLB refills: CODE_REFILLS
      L2 DTLB refills: SECOND_REFILLS
      L1 DTLB refill ratio: DATA_REFILLS/DATA
      L1 ITLB refill ratio: CODE_REFILLS/CODE
      L2 DTLB refill ratio: SECOND_REFILLS/SECOND
    counters: {PMC0: DATA, PMC1: CODE, PMC2: SECOND, PMC3: DATA_REFILLS, PMC4: CODE_REFILLS, PMC5: SECOND_REFILLS}
    order: Runtime (RDTSC) [s], L1 DTLB accesses, L1 ITLB accesses, L2 DTLB accesses, L1 DTLB refills, L1 ITLB refills,
      L2 DTLB refills, L1 DTLB refill ratio, L1 ITLB refill ratio, L2 DTLB refill ratio
  - architectures: generic
    help: On this CPU it is TLB_DATA.
    include: TLB_DATA
