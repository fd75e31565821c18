description: Instruction cache miss rate and ratio
help: A rate is per instruction, and the ratio is per request.
include: _CORE
metrics:
  L1I request rate: FETCHES/INSTRUCTIONS
  L1I miss rate: CODE_MISSES/INSTRUCTIONS
  L1I miss ratio: CODE_MISSES/FETCHES
variants:
  - architectures: [broadwell_core, e_core]
    events: {FETCHES: ICACHE_ACCESSES, CODE_MISSES: ICACHE_MISSES}
    counters: {PMC0: FETCHES, PMC1: CODE_MISSES}
  - architectures: haswell_core
    events: {FETCHES: ICACHE_ACCESSES, CODE_MISSES: ICACHE_MISSES, STALLS: ICACHE_IFETCH_STALL,
             QUEUE_FULL: ILD_STALL_IQ_FULL}
    metrics:
      L1I stalls: STALLS
      L1I stall rate: STALLS/INSTRUCTIONS
      L1I queue full stalls: QUEUE_FULL
      L1I queue full stall rate: QUEUE_FULL/INSTRUCTIONS
    counters: {PMC0: FETCHES, PMC1: CODE_MISSES, PMC2: STALLS, PMC3: QUEUE_FULL}
  - architectures: [skylake_core, sunny_cove]
    events: {CODE_HITS: ICACHE_64B_IFTAG_HIT, CODE_MISSES: ICACHE_64B_IFTAG_MISS}
    define: {FETCHES: CODE_HITS+CODE_MISSES}
  - architectures: zen1_to_zen3
    events: {FETCHES: ICACHE_FETCHES, FROM_L2: ICACHE_L2_REFILLS, FROM_BEYOND: ICACHE_SYSTEM_REFILLS}
    define: &misses {CODE_MISSES: FROM_L2+FROM_BEYOND}
    counters: &zen {PMC1: FETCHES, PMC2: FROM_L2, PMC3: FROM_BEYOND}
  - architectures: zen4_up
    events: {FETCHES: IC_TAG_ANY, FROM_L2: ICACHE_L2_REFILLS, FROM_BEYOND: ICACHE_SYSTEM_REFILLS}
    define: *misses
    counters: *zen
  - architectures: arm
    events: {FETCHES: L1I_CACHE, CODE_MISSES: L1I_CACHE_REFILL}
    counters: {PMC2: FETCHES, PMC3: CODE_MISSES}
