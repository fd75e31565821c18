description: L2 cache miss rate and ratio
include: CLOCK
metrics:
  L2 request rate: L2_REQUESTS/INSTRUCTIONS
  L2 miss rate: L2_MISSES/INSTRUCTIONS
  L2 miss ratio: L2_MISSES/L2_REQUESTS
variants:
  - architectures: [skylakeX, SPR]
    events: {L2_REQUESTS: L2_RQSTS_REFERENCES, L2_MISSES: L2_RQSTS_MISS}
  - architectures: ICX
    events:
      L2_READS: L2_RQSTS_ALL_DEMAND_DATA_RD
      L2_OWNERSHIP_READS: L2_RQSTS_ALL_RFO
      L2_CODE_READS: L2_RQSTS_ALL_CODE_RD
      L2_MISSES: L2_RQSTS_ALL_DEMAND_MISS
    define: {L2_REQUESTS: L2_READS+L2_OWNERSHIP_READS+L2_CODE_READS}
  - architectures: amd
    events: {L2_HITS: CORE_TO_L2_CACHE_REQUESTS_HITS, L2_MISSES: CORE_TO_L2_CACHE_REQUESTS_MISSES}
    define: {L2_REQUESTS: L2_HITS+L2_MISSES}
  - architectures: arm
    events: {L2_REQUESTS: L2D_CACHE, L2_MISSES: L2D_CACHE_REFILL}
