description: Main memory bandwidth (socket-wide)
help: Counted at the memory controllers of the program's sockets, so the traffic of other programs is included.
include: _CORE
metrics:
  Memory bandwidth [MBytes/s]: 1e-6*MEMORY_BYTES/time
  Memory data volume [GBytes]: 1e-9*MEMORY_BYTES
variants:
  - architectures: skylakeX
    events: &xeon {READS: CAS_COUNT_RD, WRITES: CAS_COUNT_WR}
    define: &lines {READ_BYTES: 64*READS, WRITTEN_BYTES: 64*WRITES, MEMORY_BYTES: 64*(READS+WRITES)}
    metrics: &directions
      Memory read bandwidth [MBytes/s]: 1e-6*READ_BYTES/time
      Memory read data volume [GBytes]: 1e-9*READ_BYTES
      Memory write bandwidth [MBytes/s]: 1e-6*WRITTEN_BYTES/time
      Memory write data volume [GBytes]: 1e-9*WRITTEN_BYTES
    counters:
      MBOX[0-5]C0: READS
      MBOX[0-5]C1: WRITES
    order: &order Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes]
  - architectures: [pre_skylake_ep, ICX]
    events: *xeon
    define: *lines
    metrics: *directions
    counters:
      MBOX[0-7]C0: READS
      MBOX[0-7]C1: WRITES
    order: *order
  - architectures: SPR
    help: High-bandwidth memory is not included.
    events: *xeon
    define: *lines
    metrics: *directions
    counters:
      MBOX[0-11]C0: READS
      MBOX[0-11]C1: WRITES
    order: *order
  - architectures: xeon6
    events: {READS_0: CAS_COUNT_SCH0_RD, WRITES_0: CAS_COUNT_SCH0_WR, READS_1: CAS_COUNT_SCH1_RD,
             WRITES_1: CAS_COUNT_SCH1_WR}
    define: {READ_BYTES: 64*(READS_0+READS_1), WRITTEN_BYTES: 64*(WRITES_0+WRITES_1),
             MEMORY_BYTES: READ_BYTES+WRITTEN_BYTES}
    metrics: *directions
    counters:
      MBOX[0-11]C0: READS_0
      MBOX[0-11]C1: WRITES_0
      MBOX[0-11]C2: READS_1
      MBOX[0-11]C3: WRITES_1
    order: *order
  - architectures: [client_imc, free_running_imc]
    help: The traffic of the built-in GPU is included.
    events: {READS: DRAM_READS, WRITES: DRAM_WRITES}
    define: *lines
    metrics: *directions
    counters: {MBOX0C1: READS, MBOX0C2: WRITES}
    order: *order
  - architectures: zen4_up
    events: {READS: CAS_CMD_RD, WRITES: CAS_CMD_WR}
    define: *lines
    metrics: *directions
    counters:
      UMC[0-11]C0: READS
      UMC[0-11]C1: WRITES
    order: *order
  - architectures: zen2_zen3
    help: >-
      Eight channels take turns on four counters, so the counts are estimates, and reads and writes are not told
      apart. The events are meant for one NUMA node per socket (NPS1). LIKWID counts two channels and scales them.
    events: {C0: DRAM_CHANNEL_0, C1: DRAM_CHANNEL_1, C2: DRAM_CHANNEL_2, C3: DRAM_CHANNEL_3,
             C4: DRAM_CHANNEL_4, C5: DRAM_CHANNEL_5, C6: DRAM_CHANNEL_6, C7: DRAM_CHANNEL_7}
    define: {MEMORY_BYTES: 64*(C0+C1+C2+C3+C4+C5+C6+C7)}
    counters: &fabric {DFC0: C0, DFC1: C1}
  - architectures: zen
    help: Each die has two channels, and all dies of a socket are added up. Reads and writes are not told apart.
    events: {C0: DRAM_CHANNEL_0, C1: DRAM_CHANNEL_1}
    define: {MEMORY_BYTES: 64*(C0+C1)}
    counters: *fabric
  - architectures: nvidia_grace
    help: Only NVIDIA Grace has these events. Reads are counted in beats of 32 bytes.
    events: {READS: CMEM_RD_DATA, WRITTEN_BYTES: CMEM_WR_TOTAL_BYTES}
    define: {READ_BYTES: 32*READS, MEMORY_BYTES: 32*READS+WRITTEN_BYTES}
    metrics: *directions
    counters: {SCF0: READS, SCF1: WRITTEN_BYTES}
    order: Clock [MHz], CPI,
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes]
  - architectures: arm64fx
    help: >-
      On the A64FX it is counted in the cores instead, as the lines that enter and leave L2, so it is this program's
      alone. A request that finds its line already on the way counts as a refill too, and is taken off.
    events: {REFILLS: L2D_CACHE_REFILL, WRITES: L2D_CACHE_WB, DEMAND_MERGES: L2D_SWAP_DM,
             PREFETCH_MERGES: L2D_CACHE_MIBMCH_PRF}
    define: {READ_BYTES: LINE*(REFILLS-DEMAND_MERGES-PREFETCH_MERGES), WRITTEN_BYTES: LINE*WRITES,
             MEMORY_BYTES: READ_BYTES+WRITTEN_BYTES}
    metrics: *directions
    counters: {PMC2: REFILLS, PMC3: WRITES, PMC4: DEMAND_MERGES, PMC5: PREFETCH_MERGES}
    order: *order
