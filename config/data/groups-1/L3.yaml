description: Bandwidth between L2 and what lies beyond it
include: CLOCK
metrics:
  L3 load bandwidth [MBytes/s]: 1e-6*64*L2_FILLS/time
  L3 load data volume [GBytes]: 1e-9*64*L2_FILLS
variants:
  - architectures: [skylakeX, ICX, SPR]
    events: {L2_FILLS: L2_LINES_IN_ALL, L2_WRITE_BACKS: L2_TRANS_L2_WB}
    metrics: &evictions
      L3 evict bandwidth [MBytes/s]: 1e-6*64*L2_WRITE_BACKS/time
      L3 evict data volume [GBytes]: 1e-9*64*L2_WRITE_BACKS
      L3 bandwidth [MBytes/s]: 1e-6*64*(L2_FILLS+L2_WRITE_BACKS)/time
      L3 data volume [GBytes]: 1e-9*64*(L2_FILLS+L2_WRITE_BACKS)
  - architectures: amd
    events:
      L2_MISSES: CORE_TO_L2_CACHE_REQUESTS_MISSES
      PREFETCHED_FROM_L3: L2_PF_HIT_IN_L3
      PREFETCHED_BEYOND_L3: L2_PF_MISS_IN_L3
    define: {L2_FILLS: L2_MISSES+PREFETCHED_FROM_L3+PREFETCHED_BEYOND_L3}
  - architectures: [arm8_n1, arm8_v1, nvidia_grace]
    events: {L2_FILLS: L2D_CACHE_REFILL, L2_WRITE_BACKS: L2D_CACHE_WB}
    metrics: *evictions
