description: Main memory write bandwidth (socket-wide)
help: This is MEM, under the name that LIKWID has for its writes.
include: MEM
variants:
  - architectures: zen4_up
    order: Memory write bandwidth [MBytes/s], Memory write data volume [GBytes]
