description: Single precision MFLOP/s
include: CLOCK
metrics:
  SP [MFLOP/s]: 1e-6*SP_FLOPS/time
variants:
  - architectures: [skylakeX, ICX, SPR]
    events:
      SP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_SINGLE
      SP_128: FP_ARITH_INST_RETIRED_128B_PACKED_SINGLE
      SP_256: FP_ARITH_INST_RETIRED_256B_PACKED_SINGLE
      SP_512: FP_ARITH_INST_RETIRED_512B_PACKED_SINGLE
    define:
      SP_FLOPS: SP_SCALAR+4*SP_128+8*SP_256+16*SP_512
      SP_PACKED: SP_128+SP_256+SP_512
    metrics:
      AVX SP [MFLOP/s]: 1e-6*(8*SP_256+16*SP_512)/time
      AVX512 SP [MFLOP/s]: 1e-6*16*SP_512/time
      Packed [MUOPS/s]: 1e-6*SP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*SP_SCALAR/time
      Vectorization ratio [%]: 100*SP_PACKED/(SP_PACKED+SP_SCALAR)
  - architectures: [zen2_zen3, zen4_up]
    events: {ALL_FLOPS: RETIRED_SSE_AVX_FLOPS_ALL}
    define: {SP_FLOPS: ALL_FLOPS}
  - architectures: arm8_v1
    events: &arm {SVE_OPS: FP_SCALE_OPS_SPEC, FIXED_OPS: FP_FIXED_OPS_SPEC}
    define: {SP_FLOPS: 2*SVE_OPS+FIXED_OPS}
  - architectures: nvidia_grace
    events: *arm
    define: {SP_FLOPS: SVE_OPS+FIXED_OPS}
