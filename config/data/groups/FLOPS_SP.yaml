description: Single precision MFLOP/s
include: _CORE
metrics:
  SP [MFLOP/s]: 1e-6*SP_FLOPS/time
variants:
  - architectures: SPR
    help: >-
      A fused multiply-add counts twice. Masked-off lanes count too, and x87 code does not. Intel says that the events
      need the DAZ and FTZ flags, so code with denormal numbers may be miscounted.
    events: &avx512
      SP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_SINGLE
      SP_128: FP_ARITH_INST_RETIRED_128B_PACKED_SINGLE
      SP_256: FP_ARITH_INST_RETIRED_256B_PACKED_SINGLE
      SP_512: FP_ARITH_INST_RETIRED_512B_PACKED_SINGLE
    define: &avx512_sums
      SP_FLOPS: SP_SCALAR+4*SP_128+8*SP_256+16*SP_512
      SP_PACKED: SP_128+SP_256+SP_512
    metrics:
      AVX SP [MFLOP/s]: 1e-6*(8*SP_256+16*SP_512)/time
      AVX512 SP [MFLOP/s]: 1e-6*16*SP_512/time
      Packed [MUOPS/s]: 1e-6*SP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*SP_SCALAR/time
      Vectorization ratio: 100*SP_PACKED/(SP_PACKED+SP_SCALAR)
      Vectorization ratio [%]: 100*SP_PACKED/(SP_PACKED+SP_SCALAR)
    counters: &four {PMC0: SP_128, PMC1: SP_SCALAR, PMC2: SP_256, PMC3: SP_512}
  - architectures: avx512
    help: A fused multiply-add counts twice. Masked-off lanes count too, and x87 code does not.
    events: *avx512
    define: *avx512_sums
    metrics:
      AVX SP [MFLOP/s]: 1e-6*(8*SP_256+16*SP_512)/time
      AVX512 SP [MFLOP/s]: 1e-6*16*SP_512/time
      Packed [MUOPS/s]: 1e-6*SP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*SP_SCALAR/time
      Vectorization ratio [%]: 100*SP_PACKED/(SP_PACKED+SP_SCALAR)
    counters: *four
  - architectures: [broadwell_core, skylake_up, lion_cove]
    help: A fused multiply-add counts twice, and x87 code does not count. On a hybrid CPU, only P cores count.
    events:
      SP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_SINGLE
      SP_128: FP_ARITH_INST_RETIRED_128B_PACKED_SINGLE
      SP_256: FP_ARITH_INST_RETIRED_256B_PACKED_SINGLE
    define:
      SP_FLOPS: SP_SCALAR+4*SP_128+8*SP_256
      SP_PACKED: SP_128+SP_256
    metrics:
      AVX SP [MFLOP/s]: 1e-6*8*SP_256/time
      Packed [MUOPS/s]: 1e-6*SP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*SP_SCALAR/time
      Vectorization ratio [%]: 100*SP_PACKED/(SP_PACKED+SP_SCALAR)
    counters: {PMC0: SP_128, PMC1: SP_SCALAR, PMC2: SP_256}
  - architectures: SRF
    help: >-
      The flops have an event of their own. None is documented for instructions of 256 bits, so the packed ones are
      those of 128 bits plus an eighth of the flops that are left over.
    events:
      SP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_SINGLE
      SP_128: FP_ARITH_INST_RETIRED_128B_PACKED_SINGLE
      SP_FLOPS: FP_FLOPS_RETIRED_FP32
    define:
      SP_PACKED: SP_128+max(SP_FLOPS-SP_SCALAR-4*SP_128,0)/8
    metrics:
      Packed [MUOPS/s]: 1e-6*SP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*SP_SCALAR/time
      Vectorization ratio [%]: 100*SP_PACKED/(SP_PACKED+SP_SCALAR)
    counters: {PMC0: SP_128, PMC1: SP_SCALAR, PMC2: SP_FLOPS}
  - architectures: zen5
    help: >-
      Each of the two events takes two of the six registers, so the counts are estimates while the NMI watchdog holds
      one.
    events: {SP_SCALAR: RETIRED_SSE_AVX_FLOPS_ALL_SP_SCALAR, SP_PACKED: RETIRED_SSE_AVX_FLOPS_ALL_SP_PACKED}
    optional: {MERGED: MERGE, MERGED_TOO: MERGE}
    define: {SP_FLOPS: SP_SCALAR+SP_PACKED}
    counters: {PMC3: MERGED, PMC2: SP_SCALAR, PMC5: MERGED_TOO, PMC4: SP_PACKED}
  - architectures: zen
    events: {SP_FLOPS: RETIRED_SSE_AVX_FLOPS_SINGLE_ALL}
    optional: {MERGED: MERGE}
    counters: {PMC2: SP_FLOPS, PMC3: MERGED}
  - architectures: amd
    help: The event counts SSE and AVX operations of every precision, so double precision is included.
    events: {ALL_FLOPS: RETIRED_SSE_AVX_FLOPS_ALL}
    optional: {MERGED: MERGE}
    define: {SP_FLOPS: ALL_FLOPS}
    counters: {PMC2: ALL_FLOPS, PMC3: MERGED}
  - architectures: arm8_v1
    help: &speculative >-
      The events count operations of every precision, speculative ones too. SVE operations are counted for 128 bits
      and scaled to the core's full vector length, whatever their predicate.
    events: &arm {SVE_OPS: FP_SCALE_OPS_SPEC, FIXED_OPS: FP_FIXED_OPS_SPEC}
    define: {SP_FLOPS: 2*SVE_OPS+FIXED_OPS}
  - architectures: neoverse_sve
    help: *speculative
    events: *arm
    define: {SP_FLOPS: SVE_OPS+FIXED_OPS}
  - architectures: arm64fx
    help: >-
      Speculative operations are included. SVE operations are counted for 128 bits, whatever their predicate, so there
      is a metric for each vector length. SP [MFLOP/s] is for the usual 512 bits.
    events: {FIXED_OPS: FP_SP_FIXED_OPS_SPEC, SVE_OPS: FP_SP_SCALE_OPS_SPEC}
    define: {SP_FLOPS: FIXED_OPS+4*SVE_OPS}
    metrics:
      SP (FP) [MFLOP/s]: 1e-6*FIXED_OPS/time
      SP (FP+SVE128) [MFLOP/s]: 1e-6*(FIXED_OPS+SVE_OPS)/time
      SP (FP+SVE256) [MFLOP/s]: 1e-6*(FIXED_OPS+2*SVE_OPS)/time
      SP (FP+SVE512) [MFLOP/s]: 1e-6*SP_FLOPS/time
    counters: {PMC3: FIXED_OPS, PMC4: SVE_OPS}
    order: Clock [MHz], CPI, SP (FP) [MFLOP/s], SP (FP+SVE128) [MFLOP/s], SP (FP+SVE256) [MFLOP/s],
      SP (FP+SVE512) [MFLOP/s]
