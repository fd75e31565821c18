description: L3 cache miss rate and ratio
include: CLOCK
metrics:
  L3 request rate: L3_REQUESTS/INSTRUCTIONS
  L3 miss rate: L3_MISSES/INSTRUCTIONS
  L3 miss ratio: L3_MISSES/L3_REQUESTS
variants:
  - architectures: [skylakeX, ICX, SPR]
    events: {L3_HITS: MEM_LOAD_RETIRED_L3_HIT, L3_MISSES: MEM_LOAD_RETIRED_L3_MISS}
    define: {L3_REQUESTS: L3_HITS+L3_MISSES}
  - architectures: [zen2_zen3, zen4_up]
    events: {L3_REQUESTS: L3_ACCESS_ALL_TYPES, L3_MISSES: L3_ACCESS_MISS}
  - architectures: [arm8_n1, arm8_v1, nvidia_grace]
    events: {L3_REQUESTS: LL_CACHE_RD, L3_MISSES: LL_CACHE_MISS_RD}
  - architectures: generic
    events: {L3_REQUESTS: LLC-loads, L3_MISSES: LLC-load-misses}
