description: Memory bandwidth, double precision MFLOP/s and operational intensity
include: [FLOPS_DP, MEM]
metrics:
  Operational intensity [FLOP/Byte]: DP_FLOPS/MEMORY_BYTES
