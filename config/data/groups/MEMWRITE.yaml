description: Main memory write bandwidth (socket-wide)
help: This is MEM, under the name that LIKWID has for its writes. Zen 1 to Zen 3 count only the total.
include: MEM
variants:
  - architectures: generic
    order: Memory write bandwidth [MBytes/s], Memory write data volume [GBytes]
