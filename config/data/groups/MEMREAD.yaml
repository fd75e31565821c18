description: Main memory read bandwidth (socket-wide)
help: This is MEM, under the name that LIKWID has for its reads.
include: MEM
variants:
  - architectures: zen4_up
    order: Memory read bandwidth [MBytes/s], Memory read data volume [GBytes]
