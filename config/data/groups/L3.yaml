description: Bandwidth between L2 and what lies beyond it
help: Lines that enter L2, from L3 or straight from memory, and those that leave it.
include: _CORE
metrics:
  L3 load bandwidth [MBytes/s]: 1e-6*LINE*L2_FILLS/time
  L3 load data volume [GBytes]: 1e-9*LINE*L2_FILLS
variants:
  - architectures: [pre_skylake, skylake, ADL]
    help: &p_cores On a hybrid CPU, only P cores count.
    events: {L2_FILLS: L2_LINES_IN_ALL, L2_WRITE_BACKS: L2_TRANS_L2_WB}
    metrics: &evictions
      L3 evict bandwidth [MBytes/s]: 1e-6*LINE*L2_WRITE_BACKS/time
      L3 evict data volume [GBytes]: 1e-9*LINE*L2_WRITE_BACKS
      L3 bandwidth [MBytes/s]: 1e-6*LINE*(L2_FILLS+L2_WRITE_BACKS)/time
      L3 data volume [GBytes]: 1e-9*LINE*(L2_FILLS+L2_WRITE_BACKS)
    counters: {PMC0: L2_FILLS, PMC1: L2_WRITE_BACKS}
  - architectures: skylakeX
    help: &victims >-
      L3 evict is the lines that go into L3, and L3|MEM evict is all that are written back, to there or to memory. The
      total has the latter. Dropped lines leave L2 without being kept in L3.
    events: {L2_FILLS: L2_LINES_IN_ALL, L2_WRITE_BACKS: L2_TRANS_L2_WB, DROPPED: IDI_MISC_WB_DOWNGRADE,
             EVICTED: IDI_MISC_WB_UPGRADE}
    metrics: &by_destination
      L3 evict bandwidth [MBytes/s]: 1e-6*LINE*EVICTED/time
      L3 evict data volume [GBytes]: 1e-9*LINE*EVICTED
      L3|MEM evict bandwidth [MBytes/s]: 1e-6*LINE*L2_WRITE_BACKS/time
      L3|MEM evict data volume [GBytes]: 1e-9*LINE*L2_WRITE_BACKS
      Dropped CLs bandwidth [MBytes/s]: 1e-6*LINE*DROPPED/time
      Dropped CLs data volume [GBytes]: 1e-9*LINE*DROPPED
      L3 bandwidth [MBytes/s]: 1e-6*LINE*(L2_FILLS+L2_WRITE_BACKS)/time
      L3 data volume [GBytes]: 1e-9*LINE*(L2_FILLS+L2_WRITE_BACKS)
    counters: &four {PMC0: L2_FILLS, PMC1: L2_WRITE_BACKS, PMC2: DROPPED, PMC3: EVICTED}
  - architectures: sunny_cove
    help: *victims
    events: &lines_out {L2_FILLS: L2_LINES_IN_ALL, L2_WRITE_BACKS: L2_TRANS_L2_WB, DROPPED: L2_LINES_OUT_SILENT,
                        EVICTED: L2_LINES_OUT_NON_SILENT}
    metrics: *by_destination
    counters: *four
  - architectures: SPR
    help: &non_silent >-
      L3 evict is the lines that L2 passes on, as in Intel's own metric, and the total has these. L3|MEM evict is L2's
      write-back transactions. Dropped lines leave L2 silently.
    events: *lines_out
    metrics: &passed_on
      L3 evict bandwidth [MBytes/s]: 1e-6*LINE*EVICTED/time
      L3 evict data volume [GBytes]: 1e-9*LINE*EVICTED
      L3|MEM evict bandwidth [MBytes/s]: 1e-6*LINE*L2_WRITE_BACKS/time
      L3|MEM evict data volume [GBytes]: 1e-9*LINE*L2_WRITE_BACKS
      Dropped CLs bandwidth [MBytes/s]: 1e-6*LINE*DROPPED/time
      Dropped CLs data volume [GBytes]: 1e-9*LINE*DROPPED
      L3 bandwidth [MBytes/s]: 1e-6*LINE*(L2_FILLS+EVICTED)/time
      L3 data volume [GBytes]: 1e-9*LINE*(L2_FILLS+EVICTED)
    counters: {PMC0: L2_FILLS, PMC2: DROPPED, PMC3: EVICTED}
    order: L3 load bandwidth [MBytes/s], L3 load data volume [GBytes],
      L3 evict bandwidth [MBytes/s], L3 evict data volume [GBytes],
      Dropped CLs bandwidth [MBytes/s], Dropped CLs data volume [GBytes],
      L3 bandwidth [MBytes/s], L3 data volume [GBytes]
  - architectures: GNR
    help: *non_silent
    events: *lines_out
    metrics: *passed_on
    counters: *four
  - architectures: [MTL, lion_cove]
    help: *p_cores
    events: {L2_FILLS: L2_LINES_IN_ALL, L2_WRITE_BACKS: L2_LINES_OUT_NON_SILENT}
    metrics: *evictions
  - architectures: e_core
    help: The requests that reach L3. There is no event for write-backs from L2, so evictions and the total are left out.
    events: {L2_FILLS: LONGEST_LAT_CACHE_REFERENCE}
  - architectures: [zen, zen2]
    help: >-
      AMD has no event for write-backs from L2, so the total is the loads. The accesses and misses are counted at L3,
      socket-wide, where that is allowed.
    events: &zen
      L2_MISSES: CORE_TO_L2_CACHE_REQUESTS_MISSES
      PREFETCHED_FROM_L3: L2_PF_HIT_IN_L3
      PREFETCHED_BEYOND_L3: L2_PF_MISS_IN_L3
    optional: {L3_ACCESSES: L3_ACCESS, L3_MISSES: L3_MISS}
    define: &fills {L2_FILLS: L2_MISSES+PREFETCHED_FROM_L3+PREFETCHED_BEYOND_L3}
    metrics:
      L3 bandwidth [MBytes/s]: 1e-6*LINE*L2_FILLS/time
      L3 data volume [GBytes]: 1e-9*LINE*L2_FILLS
      L3 access bandwidth [MBytes/s]: 1e-6*LINE*L3_ACCESSES/time
      L3 access data volume [GBytes]: 1e-9*LINE*L3_ACCESSES
      L3 access rate [%]: 100*L3_ACCESSES/INSTRUCTIONS
      L3 miss rate [%]: 100*L3_MISSES/INSTRUCTIONS
      L3 miss ratio [%]: 100*L3_MISSES/L3_ACCESSES
    counters: {CPMC0: L3_ACCESSES, CPMC1: L3_MISSES}
    order: L3 access bandwidth [MBytes/s], L3 access data volume [GBytes], L3 access rate [%], L3 miss rate [%],
      L3 miss ratio [%]
  - architectures: amd
    help: AMD has no event for write-backs from L2, so the total is the loads, as in LIKWID.
    events: *zen
    define: *fills
    metrics:
      L3 bandwidth [MBytes/s]: 1e-6*LINE*L2_FILLS/time
      L3 data volume [GBytes]: 1e-9*LINE*L2_FILLS
    counters: {PMC2: PREFETCHED_FROM_L3, PMC3: PREFETCHED_BEYOND_L3, PMC4: L2_MISSES=L2_CACHE_MISS_AFTER_L1_MISS}
    order: L3 bandwidth [MBytes/s], L3 data volume [GBytes]
  - architectures: arm8_n1
    events: &arm {L2_FILLS: L2D_CACHE_REFILL, L2_WRITE_BACKS: L2D_CACHE_WB}
    metrics:
      L3 read bandwidth [MBytes/s]: 1e-6*LINE*L2_FILLS/time
      L3 read data volume [GBytes]: 1e-9*LINE*L2_FILLS
      L3 write bandwidth [MBytes/s]: 1e-6*LINE*L2_WRITE_BACKS/time
      L3 write data volume [GBytes]: 1e-9*LINE*L2_WRITE_BACKS
      L3 evict bandwidth [MBytes/s]: 1e-6*LINE*L2_WRITE_BACKS/time
      L3 evict data volume [GBytes]: 1e-9*LINE*L2_WRITE_BACKS
      L3 bandwidth [MBytes/s]: 1e-6*LINE*(L2_FILLS+L2_WRITE_BACKS)/time
      L3 data volume [GBytes]: 1e-9*LINE*(L2_FILLS+L2_WRITE_BACKS)
    counters: &arm_counters {PMC2: L2_FILLS, PMC3: L2_WRITE_BACKS}
    order: L3 read bandwidth [MBytes/s], L3 read data volume [GBytes],
      L3 write bandwidth [MBytes/s], L3 write data volume [GBytes],
      L3 bandwidth [MBytes/s], L3 data volume [GBytes]
  - architectures: nvidia_grace
    events: *arm
    metrics:
      L2D<-L3 load bandwidth [MBytes/s]: 1e-6*LINE*L2_FILLS/time
      L2D<-L3 load data volume [GBytes]: 1e-9*LINE*L2_FILLS
      L2D->L3 evict bandwidth [MBytes/s]: 1e-6*LINE*L2_WRITE_BACKS/time
      L2D->L3 evict data volume [GBytes]: 1e-9*LINE*L2_WRITE_BACKS
      L2<->L3 bandwidth [MBytes/s]: 1e-6*LINE*(L2_FILLS+L2_WRITE_BACKS)/time
      L2<->L3 data volume [GBytes]: 1e-9*LINE*(L2_FILLS+L2_WRITE_BACKS)
      L3 evict bandwidth [MBytes/s]: 1e-6*LINE*L2_WRITE_BACKS/time
      L3 evict data volume [GBytes]: 1e-9*LINE*L2_WRITE_BACKS
      L3 bandwidth [MBytes/s]: 1e-6*LINE*(L2_FILLS+L2_WRITE_BACKS)/time
      L3 data volume [GBytes]: 1e-9*LINE*(L2_FILLS+L2_WRITE_BACKS)
    counters: *arm_counters
    order: L2D<-L3 load bandwidth [MBytes/s], L2D<-L3 load data volume [GBytes],
      L2D->L3 evict bandwidth [MBytes/s], L2D->L3 evict data volume [GBytes],
      L2<->L3 bandwidth [MBytes/s], L2<->L3 data volume [GBytes]
  - architectures: neoverse
    events: *arm
    metrics: *evictions
    counters: *arm_counters
