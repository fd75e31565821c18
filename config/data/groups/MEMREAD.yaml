description: Main memory read bandwidth (socket-wide)
help: This is MEM, under the name that LIKWID has for its reads. Zen 1 to Zen 3 count only the total.
include: MEM
variants:
  - architectures: generic
    order: Memory read bandwidth [MBytes/s], Memory read data volume [GBytes]
