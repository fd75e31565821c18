description: L2 cache miss rate and ratio
help: A rate is per instruction, and the ratio is per request.
include: _CORE
metrics:
  L2 request rate: L2_REQUESTS/INSTRUCTIONS
  L2 miss rate: L2_MISSES/INSTRUCTIONS
  L2 miss ratio: L2_MISSES/L2_REQUESTS
variants:
  - architectures: SPR
    help: Prefetches are included.
    events: &requests {L2_REQUESTS: L2_RQSTS_REFERENCES, L2_MISSES: L2_RQSTS_MISS}
    counters: {PMC0: L2_REQUESTS=L2_REQUEST_ALL, PMC1: L2_MISSES=L2_REQUEST_MISS}
  - architectures: [pre_skylake, skylake_core, golden_cove]
    help: Prefetches are included. LIKWID divides by all of L2's transactions instead, write-backs and fills among them.
    events: *requests
    counters: {PMC0: L2_REQUESTS, PMC1: L2_MISSES}
  - architectures: sunny_cove
    help: Demand requests only. LIKWID counts all requests, with events that Intel does not document.
    events:
      L2_READS: L2_RQSTS_ALL_DEMAND_DATA_RD
      L2_OWNERSHIP_READS: L2_RQSTS_ALL_RFO
      L2_CODE_READS: L2_RQSTS_ALL_CODE_RD
      L2_MISSES: L2_RQSTS_ALL_DEMAND_MISS
    define: {L2_REQUESTS: L2_READS+L2_OWNERSHIP_READS+L2_CODE_READS}
  - architectures: SRF
    help: Retired loads only.
    events: {L2_HITS: MEM_LOAD_UOPS_RETIRED_L2_HIT, L2_MISSES: MEM_LOAD_UOPS_RETIRED_L2_MISS}
    define: {L2_REQUESTS: L2_HITS+L2_MISSES}
    counters: {PMC0: L2_HITS, PMC1: L2_MISSES}
  - architectures: zen1_to_zen3
    help: &amd >-
      AMD's own formulas, with L2's prefetches, so that streaming shows as misses. They need more events than there
      are registers, so the counts are estimates.
    events: &zen
      L1_REQUESTS: REQUESTS_TO_L2_GRP1_ALL_NO_PF
      PREFETCH_HITS: L2_PF_HIT_IN_L2
      PREFETCHED_FROM_L3: L2_PF_HIT_IN_L3
      PREFETCHED_BEYOND_L3: L2_PF_MISS_IN_L3
      L2_HITS: CORE_TO_L2_CACHE_REQUESTS_HITS
      DEMAND_MISSES: CORE_TO_L2_CACHE_REQUESTS_MISSES
    define: &sums
      L2_REQUESTS: L1_REQUESTS+PREFETCH_HITS+PREFETCHED_FROM_L3+PREFETCHED_BEYOND_L3
      L2_MISSES: DEMAND_MISSES+PREFETCHED_FROM_L3+PREFETCHED_BEYOND_L3
    metrics: &totals
      L2 accesses: L2_REQUESTS
      L2 hits: L2_HITS+PREFETCH_HITS
      L2 misses: L2_MISSES
    counters: &zen_counters {FIXC1: , PMC0: L1_REQUESTS, PMC1: PREFETCH_HITS, PMC2: PREFETCHED_FROM_L3,
                             PMC3: PREFETCHED_BEYOND_L3, PMC4: L2_HITS, PMC5: INSTRUCTIONS}
    order: Runtime (RDTSC) [s], L2 request rate, L2 miss rate, L2 miss ratio, L2 accesses, L2 hits, L2 misses
  - architectures: zen4_up
    help: *amd
    events: *zen
    define: *sums
    metrics: *totals
    counters: *zen_counters
    order: Runtime unhalted [s], L2 request rate, L2 miss rate, L2 miss ratio, L2 accesses, L2 hits, L2 misses
  - architectures: arm
    events: {L2_REQUESTS: L2D_CACHE, L2_MISSES: L2D_CACHE_REFILL}
