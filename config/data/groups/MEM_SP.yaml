description: Memory bandwidth, single precision MFLOP/s and operational intensity
help: >-
  The two axes of a roofline plot. The flops are this program's and the bytes are the whole socket's, so the
  intensity is right only if nothing else runs there. See also the help of FLOPS_SP and MEM.
include: [_SERVER_POWER, FLOPS_SP, MEM]
metrics:
  Operational intensity [FLOP/Byte]: SP_FLOPS/MEMORY_BYTES
variants:
  - architectures: broadwellEP
    metrics:
      MFLOP/s: 1e-6*SP_FLOPS/time
      AVX [MFLOP/s]: 1e-6*8*SP_256/time
    order: Power DRAM [W], MFLOP/s, AVX [MFLOP/s], Packed [MUOPS/s], Scalar [MUOPS/s],
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes],
      Operational intensity [FLOP/Byte], Vectorization ratio [%]
  - architectures: [intel, amd]
    order: SP [MFLOP/s], AVX SP [MFLOP/s], Packed [MUOPS/s], Scalar [MUOPS/s],
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes],
      Operational intensity [FLOP/Byte], Vectorization ratio [%]
  - architectures: arm64fx
    metrics:
      Operational intensity (FP) [FLOP/Byte]: FIXED_OPS/MEMORY_BYTES
      Operational intensity (FP+SVE128) [FLOP/Byte]: (FIXED_OPS+SVE_OPS)/MEMORY_BYTES
      Operational intensity (FP+SVE256) [FLOP/Byte]: (FIXED_OPS+2*SVE_OPS)/MEMORY_BYTES
      Operational intensity (FP+SVE512) [FLOP/Byte]: SP_FLOPS/MEMORY_BYTES
    counters: {PMC0: FIXED_OPS, PMC1: SVE_OPS, PMC2: REFILLS, PMC3: WRITES, PMC4: DEMAND_MERGES, PMC5: PREFETCH_MERGES}
    order: Runtime (RDTSC) [s], SP (FP) [MFLOP/s], SP (FP+SVE128) [MFLOP/s], SP (FP+SVE256) [MFLOP/s],
      SP (FP+SVE512) [MFLOP/s],
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes],
      Operational intensity (FP) [FLOP/Byte], Operational intensity (FP+SVE128) [FLOP/Byte],
      Operational intensity (FP+SVE256) [FLOP/Byte], Operational intensity (FP+SVE512) [FLOP/Byte]
  - architectures: nvidia_grace
    help: >-
      The SVE ratio is SVE's share of the flops, and the arithmetic ratio is the flops for each SVE instruction. LIKWID
      may define these two otherwise.
    optional: {SP_INSTRUCTIONS: FP_SP_SPEC, SVE_INSTRUCTIONS: SVE_INST_SPEC}
    metrics:
      FP rate [MFLOP/s]: 1e-6*SP_FLOPS/time
      SVE FP rate [MFLOP/s]: 1e-6*SVE_OPS/time
      Scalar/NEON FP rate [MFLOP/s]: 1e-6*FIXED_OPS/time
      SVE ratio: SVE_OPS/SP_FLOPS
      Flops per SP instr: SP_FLOPS/SP_INSTRUCTIONS
      Arithmetic ratio SVE: SVE_OPS/SVE_INSTRUCTIONS
    counters: {PMC2: FIXED_OPS, PMC3: SVE_OPS, PMC4: SP_INSTRUCTIONS, PMC5: SVE_INSTRUCTIONS, SCF0: READS,
               SCF1: WRITTEN_BYTES}
    order: Clock [MHz], CPI, FP rate [MFLOP/s], SVE FP rate [MFLOP/s], Scalar/NEON FP rate [MFLOP/s], SVE ratio,
      Flops per SP instr, Arithmetic ratio SVE,
      Memory read bandwidth [MBytes/s], Memory read data volume [GBytes],
      Memory write bandwidth [MBytes/s], Memory write data volume [GBytes],
      Memory bandwidth [MBytes/s], Memory data volume [GBytes]
  - architectures: generic
