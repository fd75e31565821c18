description: Memory bandwidth, double precision MFLOP/s and operational intensity
help: >-
  The two axes of a roofline plot. The flops are this program's and the bytes are the whole socket's, so the
  intensity is right only if nothing else runs there. See also the help of FLOPS_DP and MEM.
include: [_SERVER_POWER, FLOPS_DP, MEM]
metrics:
  Operational intensity [FLOP/Byte]: DP_FLOPS/MEMORY_BYTES
variants:
  - architectures: broadwellEP
    metrics:
      MFLOP/s: 1e-6*DP_FLOPS/time
      AVX [MFLOP/s]: 1e-6*4*DP_256/time
    order: Power DRAM [W], MFLOP/s, AVX [MFLOP/s], Packed [MUOPS/s], Scalar [MUOPS/s],
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes],
      Operational intensity [FLOP/Byte], Vectorization ratio [%]
  - architectures: [intel, amd]
    order: DP [MFLOP/s], AVX DP [MFLOP/s], Packed [MUOPS/s], Scalar [MUOPS/s],
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes],
      Operational intensity [FLOP/Byte], Vectorization ratio [%]
  - architectures: arm64fx
    metrics:
      Operational intensity (FP) [FLOP/Byte]: FIXED_OPS/MEMORY_BYTES
      Operational intensity (FP+SVE128) [FLOP/Byte]: (FIXED_OPS+SVE_OPS)/MEMORY_BYTES
      Operational intensity (FP+SVE256) [FLOP/Byte]: (FIXED_OPS+2*SVE_OPS)/MEMORY_BYTES
      Operational intensity (FP+SVE512) [FLOP/Byte]: DP_FLOPS/MEMORY_BYTES
    counters: {PMC0: FIXED_OPS, PMC1: SVE_OPS, PMC2: REFILLS, PMC3: WRITES, PMC4: DEMAND_MERGES, PMC5: PREFETCH_MERGES}
    order: Runtime (RDTSC) [s], DP (FP) [MFLOP/s], DP (FP+SVE128) [MFLOP/s], DP (FP+SVE256) [MFLOP/s],
      DP (FP+SVE512) [MFLOP/s],
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes],
      Operational intensity (FP) [FLOP/Byte], Operational intensity (FP+SVE128) [FLOP/Byte],
      Operational intensity (FP+SVE256) [FLOP/Byte], Operational intensity (FP+SVE512) [FLOP/Byte]
  - architectures: nvidia_grace
    help: >-
      The SVE ratio is SVE's share of the flops, and the arithmetic ratio is the flops for each SVE instruction. LIKWID
      may define these two otherwise.
    optional: {DP_INSTRUCTIONS: FP_DP_SPEC, SVE_INSTRUCTIONS: SVE_INST_SPEC}
    metrics:
      FP rate [MFLOP/s]: 1e-6*DP_FLOPS/time
      SVE FP rate [MFLOP/s]: 1e-6*SVE_OPS/time
      Scalar/NEON FP rate [MFLOP/s]: 1e-6*FIXED_OPS/time
      SVE ratio: SVE_OPS/DP_FLOPS
      Flops per DP instr: DP_FLOPS/DP_INSTRUCTIONS
      Arithmetic ratio SVE: SVE_OPS/SVE_INSTRUCTIONS
    counters: {PMC2: FIXED_OPS, PMC3: SVE_OPS, PMC4: DP_INSTRUCTIONS, PMC5: SVE_INSTRUCTIONS, SCF0: READS,
               SCF1: WRITTEN_BYTES}
    order: Clock [MHz], CPI, FP rate [MFLOP/s], SVE FP rate [MFLOP/s], Scalar/NEON FP rate [MFLOP/s], SVE ratio,
      Flops per DP instr, Arithmetic ratio SVE,
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes]
  - architectures: generic
