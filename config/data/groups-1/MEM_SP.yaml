description: Memory bandwidth, single precision MFLOP/s and operational intensity
include: [FLOPS_SP, MEM]
metrics:
  Operational intensity [FLOP/Byte]: SP_FLOPS/MEMORY_BYTES
