description: Bandwidth between the L1 caches and L2
help: Whole lines, prefetched ones included.
include: _CORE
metrics:
  L2D load bandwidth [MBytes/s]: 1e-6*LINE*L1_FILLS/time
  L2D load data volume [GBytes]: 1e-9*LINE*L1_FILLS
variants:
  - architectures: pre_skylake
    help: The total includes the lines that the instruction cache fetches.
    events: {L1_FILLS: L1D_REPLACEMENT, L1_WRITE_BACKS: L2_TRANS_L1D_WB, CODE_FILLS: ICACHE_MISSES}
    metrics: &intel
      L2D evict bandwidth [MBytes/s]: 1e-6*LINE*L1_WRITE_BACKS/time
      L2D evict data volume [GBytes]: 1e-9*LINE*L1_WRITE_BACKS
      L2 bandwidth [MBytes/s]: 1e-6*LINE*(L1_FILLS+L1_WRITE_BACKS+CODE_FILLS)/time
      L2 data volume [GBytes]: 1e-9*LINE*(L1_FILLS+L1_WRITE_BACKS+CODE_FILLS)
    counters: &three {PMC0: L1_FILLS, PMC1: L1_WRITE_BACKS, PMC2: CODE_FILLS}
  - architectures: skylake_core
    help: &undocumented >-
      The total includes the lines that the instruction cache fetches. Intel does not document the event for
      write-backs from L1. It is the one that LIKWID uses, and the evictions and the total rest on it.
    events: {L1_FILLS: L1D_REPLACEMENT, L1_WRITE_BACKS: L1D_M_EVICT, CODE_FILLS: ICACHE_64B_IFTAG_MISS}
    metrics: *intel
    counters: *three
  - architectures: sunny_cove
    help: *undocumented
    events: {L1_FILLS: L1D_REPLACEMENT, L1_WRITE_BACKS: L2_TRANS_L1D_WB, CODE_FILLS: ICACHE_64B_IFTAG_MISS}
    metrics: *intel
    counters: *three
  - architectures: [EMR, GNR, ADL, MTL]
    help: >-
      Intel does not document the event for write-backs from L1. It is the one that LIKWID uses for Sapphire Rapids and
      Granite Rapids, and the evictions and the total rest on it. On a hybrid CPU, only P cores count.
    events: {L1_FILLS: L1D_REPLACEMENT, L1_WRITE_BACKS: L2_TRANS_L1D_WB}
    metrics:
      L2D evict bandwidth [MBytes/s]: 1e-6*LINE*L1_WRITE_BACKS/time
      L2D evict data volume [GBytes]: 1e-9*LINE*L1_WRITE_BACKS
      L2 bandwidth [MBytes/s]: 1e-6*LINE*(L1_FILLS+L1_WRITE_BACKS)/time
      L2 data volume [GBytes]: 1e-9*LINE*(L1_FILLS+L1_WRITE_BACKS)
    counters: {PMC0: L1_FILLS, PMC1: L1_WRITE_BACKS}
  - architectures: SPR
    help: >-
      Intel documents neither the event for write-backs from L1 nor that for the instruction cache's fetches. They are
      those that LIKWID uses, and the evictions and the total rest on them.
    events: {L1_FILLS: L1D_REPLACEMENT, L1_WRITE_BACKS: L2_TRANS_L1D_WB, CODE_FILLS: ICACHE_TAG_MISS}
    metrics:
      L2 load bandwidth [MBytes/s]: 1e-6*LINE*L1_FILLS/time
      L2 load data volume [GBytes]: 1e-9*LINE*L1_FILLS
      L2 evict bandwidth [MBytes/s]: 1e-6*LINE*L1_WRITE_BACKS/time
      L2 evict data volume [GBytes]: 1e-9*LINE*L1_WRITE_BACKS
      L2 bandwidth [MBytes/s]: 1e-6*LINE*(L1_FILLS+L1_WRITE_BACKS+CODE_FILLS)/time
      L2 data volume [GBytes]: 1e-9*LINE*(L1_FILLS+L1_WRITE_BACKS+CODE_FILLS)
    counters: *three
    order: L2 load bandwidth [MBytes/s], L2 load data volume [GBytes],
      L2 evict bandwidth [MBytes/s], L2 evict data volume [GBytes],
      L2 bandwidth [MBytes/s], L2 data volume [GBytes]
  - architectures: lion_cove
    help: Only P cores count. No event is known for write-backs from L1, so evictions and the total are left out.
    events: {L1_FILLS: L1D_REPLACEMENT}
  - architectures: [zen, zen2]
    help: &amd >-
      The total is all that the L1 caches request, instructions included, and has no write-backs, for which AMD has no
      event. The loads are those of data alone, where LIKWID gives the total again.
    events: {L1_FILLS: REQUESTS_TO_L2_GRP1_DATA_READS, L2_REQUESTS: REQUESTS_TO_L2_GRP1_ALL_NO_PF}
    metrics:
      L2 bandwidth [MBytes/s]: 1e-6*LINE*L2_REQUESTS/time
      L2 data volume [GBytes]: 1e-9*LINE*L2_REQUESTS
    counters: {PMC3: L2_REQUESTS}
  - architectures: amd
    help: *amd
    events: {L1_FILLS: REQUESTS_TO_L2_GRP1_DATA_READS, L2_REQUESTS: REQUESTS_TO_L2_GRP1_ALL_NO_PF}
    optional: {PREFETCH_HITS: L2_PF_HIT_IN_L2}
    metrics:
      L2 bandwidth [MBytes/s]: 1e-6*LINE*L2_REQUESTS/time
      L2 data volume [GBytes]: 1e-9*LINE*L2_REQUESTS
      Prefetch bandwidth [MBytes/s]: 1e-6*LINE*PREFETCH_HITS/time
      Prefetch data volume [GBytes]: 1e-9*LINE*PREFETCH_HITS
    counters: {PMC2: L2_REQUESTS, PMC3: PREFETCH_HITS}
    order: L2 bandwidth [MBytes/s], L2 data volume [GBytes],
      Prefetch bandwidth [MBytes/s], Prefetch data volume [GBytes]
  - architectures: [nvidia_grace, arm64fx]
    help: &streaming Streaming writes bypass L1 and are not counted. L2 bandwidth is that of data alone.
    events: &arm {L1_FILLS: L1D_CACHE_REFILL, L1_WRITE_BACKS: L1D_CACHE_WB, CODE_FILLS: L1I_CACHE_REFILL}
    metrics:
      L1D<-L2 load bandwidth [MBytes/s]: 1e-6*LINE*L1_FILLS/time
      L1D<-L2 load data volume [GBytes]: 1e-9*LINE*L1_FILLS
      L1D->L2 evict bandwidth [MBytes/s]: 1e-6*LINE*L1_WRITE_BACKS/time
      L1D->L2 evict data volume [GBytes]: 1e-9*LINE*L1_WRITE_BACKS
      L1I<-L2 load bandwidth [MBytes/s]: 1e-6*LINE*CODE_FILLS/time
      L1I<-L2 load data volume [GBytes]: 1e-9*LINE*CODE_FILLS
      L1<->L2 bandwidth [MBytes/s]: 1e-6*LINE*(L1_FILLS+L1_WRITE_BACKS+CODE_FILLS)/time
      L1<->L2 data volume [GBytes]: 1e-9*LINE*(L1_FILLS+L1_WRITE_BACKS+CODE_FILLS)
      L2D evict bandwidth [MBytes/s]: 1e-6*LINE*L1_WRITE_BACKS/time
      L2D evict data volume [GBytes]: 1e-9*LINE*L1_WRITE_BACKS
      L2 bandwidth [MBytes/s]: 1e-6*LINE*(L1_FILLS+L1_WRITE_BACKS)/time
      L2 data volume [GBytes]: 1e-9*LINE*(L1_FILLS+L1_WRITE_BACKS)
    counters: &arm_counters {PMC2: L1_FILLS, PMC3: L1_WRITE_BACKS, PMC4: CODE_FILLS}
    order: L1D<-L2 load bandwidth [MBytes/s], L1D<-L2 load data volume [GBytes],
      L1D->L2 evict bandwidth [MBytes/s], L1D->L2 evict data volume [GBytes],
      L1I<-L2 load bandwidth [MBytes/s], L1I<-L2 load data volume [GBytes],
      L1<->L2 bandwidth [MBytes/s], L1<->L2 data volume [GBytes]
  - architectures: neoverse
    help: *streaming
    events: *arm
    metrics:
      L2D evict bandwidth [MBytes/s]: 1e-6*LINE*L1_WRITE_BACKS/time
      L2D evict data volume [GBytes]: 1e-9*LINE*L1_WRITE_BACKS
      L2I load bandwidth [MBytes/s]: 1e-6*LINE*CODE_FILLS/time
      L2I load data volume [GBytes]: 1e-9*LINE*CODE_FILLS
      L2 bandwidth [MBytes/s]: 1e-6*LINE*(L1_FILLS+L1_WRITE_BACKS)/time
      L2 data volume [GBytes]: 1e-9*LINE*(L1_FILLS+L1_WRITE_BACKS)
    counters: *arm_counters
