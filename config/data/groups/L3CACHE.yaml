description: L3 cache miss rate and ratio
help: A rate is per instruction, and the ratio is per request.
include: _CORE
metrics:
  L3 request rate: L3_REQUESTS/INSTRUCTIONS
  L3 miss rate: L3_MISSES/INSTRUCTIONS
  L3 miss ratio: L3_MISSES/L3_REQUESTS
variants:
  - architectures: hybrid
    help: &last_level Loads from the last level of cache, as the kernel defines them for this CPU.
    events: &generic {L3_REQUESTS: LLC-loads, L3_MISSES: LLC-load-misses}
  - architectures: [skylakeX, ICX, SPR]
    help: &loads >-
      Retired loads only, without stores and prefetches. Up to Ice Lake, LIKWID's rates are per operation instead.
    events: &retired {L3_HITS: MEM_LOAD_RETIRED_L3_HIT, L3_MISSES: MEM_LOAD_RETIRED_L3_MISS}
    define: &requests {L3_REQUESTS: L3_HITS+L3_MISSES}
    counters: &hits_and_misses {PMC0: L3_HITS, PMC1: L3_MISSES}
  - architectures: skylake_up
    help: *loads
    events: *retired
    optional: &perfs {LLC_LOADS: LLC-loads, LLC_MISSES: LLC-load-misses}
    define: *requests
    metrics: &perfs_ratio
      LLC load miss ratio: LLC_MISSES/LLC_LOADS
    counters: *hits_and_misses
  - architectures: pre_skylake
    help: *loads
    events: {L3_REQUESTS: MEM_LOAD_UOPS_RETIRED_L3_ALL, L3_MISSES: MEM_LOAD_UOPS_RETIRED_L3_MISS}
    optional: *perfs
    metrics: *perfs_ratio
    counters: {PMC0: L3_REQUESTS, PMC1: L3_MISSES}
  - architectures: zen1_to_zen3
    help: &socket Requests and misses are socket-wide, so the rates are right only if nothing else runs there.
    events: &zen {L3_REQUESTS: L3_ACCESS_ALL_TYPES, L3_MISSES: L3_ACCESS_MISS}
    counters: {FIXC1: , PMC0: INSTRUCTIONS, PMC1: CYCLES, CPMC0: L3_REQUESTS, CPMC1: L3_MISSES}
    order: &order Runtime (RDTSC) [s], CPI, L3 request rate, L3 miss rate, L3 miss ratio
  - architectures: zen4_up
    help: *socket
    events: *zen
    counters: {FIXC1: , PMC0: INSTRUCTIONS, PMC1: CYCLES, CPMC0: L3_REQUESTS=L3_LOOKUP_STATE_ALL_TYPES,
               CPMC1: L3_MISSES=L3_LOOKUP_STATE_MISS}
    order: *order
  - architectures: neoverse
    help: Reads of the last level, which firmware may have set to the system cache or to the cluster's.
    events: {L3_REQUESTS: LL_CACHE_RD, L3_MISSES: LL_CACHE_MISS_RD}
  - architectures: generic
    help: *last_level
    events: *generic
