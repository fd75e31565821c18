description: Main memory bandwidth (socket-wide)
include: CLOCK
metrics:
  Memory bandwidth [MBytes/s]: 1e-6*MEMORY_BYTES/time
  Memory data volume [GBytes]: 1e-9*MEMORY_BYTES
variants:
  - architectures: [skylakeX, ICX, SPR]
    events: {READS: CAS_COUNT_RD, WRITES: CAS_COUNT_WR}
    define: &lines {READ_BYTES: 64*READS, WRITTEN_BYTES: 64*WRITES, MEMORY_BYTES: 64*(READS+WRITES)}
    metrics: &directions
      Memory read bandwidth [MBytes/s]: 1e-6*READ_BYTES/time
      Memory read data volume [GBytes]: 1e-9*READ_BYTES
      Memory write bandwidth [MBytes/s]: 1e-6*WRITTEN_BYTES/time
      Memory write data volume [GBytes]: 1e-9*WRITTEN_BYTES
  - architectures: zen4_up
    events: {READS: CAS_CMD_RD, WRITES: CAS_CMD_WR}
    define: *lines
    metrics: *directions
  - architectures: zen2_zen3
    events: {C0: DRAM_CHANNEL_0, C1: DRAM_CHANNEL_1, C2: DRAM_CHANNEL_2, C3: DRAM_CHANNEL_3,
             C4: DRAM_CHANNEL_4, C5: DRAM_CHANNEL_5, C6: DRAM_CHANNEL_6, C7: DRAM_CHANNEL_7}
    define: {MEMORY_BYTES: 64*(C0+C1+C2+C3+C4+C5+C6+C7)}
  - architectures: nvidia_grace
    events: {READS: CMEM_RD_DATA, WRITTEN_BYTES: CMEM_WR_TOTAL_BYTES}
    define: {READ_BYTES: 32*READS, MEMORY_BYTES: 32*READS+WRITTEN_BYTES}
    metrics: *directions
