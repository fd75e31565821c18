description: MFLOP/s in vectors of 256 bits or more
include: _CORE
metrics:
  Packed SP [MFLOP/s]: 1e-6*WIDE_SP_FLOPS/time
  Packed DP [MFLOP/s]: 1e-6*WIDE_DP_FLOPS/time
variants:
  - architectures: avx512
    help: &fused A fused multiply-add counts twice.
    events:
      SP_256: FP_ARITH_INST_RETIRED_256B_PACKED_SINGLE
      DP_256: FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE
      SP_512: FP_ARITH_INST_RETIRED_512B_PACKED_SINGLE
      DP_512: FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE
    define: {WIDE_SP_FLOPS: 8*SP_256+16*SP_512, WIDE_DP_FLOPS: 4*DP_256+8*DP_512}
    counters: {PMC0: SP_256, PMC1: DP_256, PMC2: SP_512, PMC3: DP_512}
  - architectures: [broadwell_core, skylake_up, lion_cove]
    help: *fused
    events: {SP_256: FP_ARITH_INST_RETIRED_256B_PACKED_SINGLE, DP_256: FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE}
    define: {WIDE_SP_FLOPS: 8*SP_256, WIDE_DP_FLOPS: 4*DP_256}
    counters: {PMC0: SP_256, PMC1: DP_256}
  - architectures: haswell_core
    help: >-
      Haswell has no event for flops. This one is undocumented, and counts AVX instructions that compute, of either
      precision. So only one of the two metrics applies, and it is rough.
    events: {AVX_INSTRUCTIONS: AVX_INSTS_CALC}
    define: {WIDE_SP_FLOPS: 8*AVX_INSTRUCTIONS, WIDE_DP_FLOPS: 4*AVX_INSTRUCTIONS}
    counters: {PMC0: AVX_INSTRUCTIONS}
  - architectures: SRF
    help: >-
      No event is documented for single precision in 256 bits, so that metric is what is left of all such flops beside
      the narrower instructions. A fused multiply-add counts once in double precision.
    events:
      DP_256: FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE
      SP_128: FP_ARITH_INST_RETIRED_128B_PACKED_SINGLE
      SP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_SINGLE
      SP_FLOPS: FP_FLOPS_RETIRED_FP32
    define:
      WIDE_SP_FLOPS: max(SP_FLOPS-SP_SCALAR-4*SP_128,0)
      WIDE_DP_FLOPS: 4*DP_256
    counters: {PMC0: DP_256, PMC1: SP_128, PMC2: SP_SCALAR, PMC3: SP_FLOPS}
