description: Double precision MFLOP/s
include: CLOCK
metrics:
  DP [MFLOP/s]: 1e-6*DP_FLOPS/time
variants:
  - architectures: [skylakeX, ICX, SPR]
    events:
      DP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_DOUBLE
      DP_128: FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE
      DP_256: FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE
      DP_512: FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE
    define:
      DP_FLOPS: DP_SCALAR+2*DP_128+4*DP_256+8*DP_512
      DP_PACKED: DP_128+DP_256+DP_512
    metrics:
      AVX DP [MFLOP/s]: 1e-6*(4*DP_256+8*DP_512)/time
      AVX512 DP [MFLOP/s]: 1e-6*8*DP_512/time
      Packed [MUOPS/s]: 1e-6*DP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*DP_SCALAR/time
      Vectorization ratio [%]: 100*DP_PACKED/(DP_PACKED+DP_SCALAR)
  - architectures: [zen2_zen3, zen4_up]
    events: {ALL_FLOPS: RETIRED_SSE_AVX_FLOPS_ALL}
    define: {DP_FLOPS: ALL_FLOPS}
  - architectures: arm8_v1
    events: &arm {SVE_OPS: FP_SCALE_OPS_SPEC, FIXED_OPS: FP_FIXED_OPS_SPEC}
    define: {DP_FLOPS: 2*SVE_OPS+FIXED_OPS}
  - architectures: nvidia_grace
    events: *arm
    define: {DP_FLOPS: SVE_OPS+FIXED_OPS}
