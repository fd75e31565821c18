description: Bandwidth between the L1 data cache and L2
include: CLOCK
metrics:
  L2D load bandwidth [MBytes/s]: 1e-6*64*L1_FILLS/time
  L2D load data volume [GBytes]: 1e-9*64*L1_FILLS
variants:
  - architectures: [skylakeX, ICX, SPR]
    events: {L1_FILLS: L1D_REPLACEMENT}
  - architectures: amd
    events: {L1_FILLS: REQUESTS_TO_L2_GRP1_DATA_READS}
  - architectures: [arm8_n1, arm8_v1, nvidia_grace]
    events: {L1_FILLS: L1D_CACHE_REFILL, L1_WRITE_BACKS: L1D_CACHE_WB}
    metrics:
      L2D evict bandwidth [MBytes/s]: 1e-6*64*L1_WRITE_BACKS/time
      L2D evict data volume [GBytes]: 1e-9*64*L1_WRITE_BACKS
      L2 bandwidth [MBytes/s]: 1e-6*64*(L1_FILLS+L1_WRITE_BACKS)/time
      L2 data volume [GBytes]: 1e-9*64*(L1_FILLS+L1_WRITE_BACKS)
