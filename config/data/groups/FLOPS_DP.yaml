description: Double precision MFLOP/s
include: _CORE
metrics:
  DP [MFLOP/s]: 1e-6*DP_FLOPS/time
variants:
  - architectures: SPR
    help: >-
      A fused multiply-add counts twice. Masked-off lanes count too, and x87 code does not. Intel says that the events
      need the DAZ and FTZ flags, so code with denormal numbers may be miscounted.
    events: &avx512
      DP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_DOUBLE
      DP_128: FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE
      DP_256: FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE
      DP_512: FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE
    define: &avx512_sums
      DP_FLOPS: DP_SCALAR+2*DP_128+4*DP_256+8*DP_512
      DP_PACKED: DP_128+DP_256+DP_512
    metrics:
      AVX DP [MFLOP/s]: 1e-6*(4*DP_256+8*DP_512)/time
      AVX512 DP [MFLOP/s]: 1e-6*8*DP_512/time
      Packed [MUOPS/s]: 1e-6*DP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*DP_SCALAR/time
      Vectorization ratio: 100*DP_PACKED/(DP_PACKED+DP_SCALAR)
      Vectorization ratio [%]: 100*DP_PACKED/(DP_PACKED+DP_SCALAR)
    counters: &four {PMC0: DP_128, PMC1: DP_SCALAR, PMC2: DP_256, PMC3: DP_512}
  - architectures: avx512
    help: A fused multiply-add counts twice. Masked-off lanes count too, and x87 code does not.
    events: *avx512
    define: *avx512_sums
    metrics:
      AVX DP [MFLOP/s]: 1e-6*(4*DP_256+8*DP_512)/time
      AVX512 DP [MFLOP/s]: 1e-6*8*DP_512/time
      Packed [MUOPS/s]: 1e-6*DP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*DP_SCALAR/time
      Vectorization ratio [%]: 100*DP_PACKED/(DP_PACKED+DP_SCALAR)
    counters: *four
  - architectures: [broadwell_core, skylake_up, lion_cove]
    help: A fused multiply-add counts twice, and x87 code does not count. On a hybrid CPU, only P cores count.
    events:
      DP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_DOUBLE
      DP_128: FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE
      DP_256: FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE
    define:
      DP_FLOPS: DP_SCALAR+2*DP_128+4*DP_256
      DP_PACKED: DP_128+DP_256
    metrics: &up_to_256
      AVX DP [MFLOP/s]: 1e-6*4*DP_256/time
      Packed [MUOPS/s]: 1e-6*DP_PACKED/time
      Scalar [MUOPS/s]: 1e-6*DP_SCALAR/time
      Vectorization ratio [%]: 100*DP_PACKED/(DP_PACKED+DP_SCALAR)
    counters: &three {PMC0: DP_128, PMC1: DP_SCALAR, PMC2: DP_256}
  - architectures: SRF
    help: >-
      The flops have an event of their own. The other metrics count instructions, so a fused multiply-add is once in
      them.
    events:
      DP_SCALAR: FP_ARITH_INST_RETIRED_SCALAR_DOUBLE
      DP_128: FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE
      DP_256: FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE
      DP_FLOPS: FP_FLOPS_RETIRED_FP64
    define: {DP_PACKED: DP_128+DP_256}
    metrics: *up_to_256
    counters: *three
  - architectures: zen5
    help: >-
      Each of the two events takes two of the six registers, so the counts are estimates while the NMI watchdog holds
      one.
    events: {DP_SCALAR: RETIRED_SSE_AVX_FLOPS_ALL_DP_SCALAR, DP_PACKED: RETIRED_SSE_AVX_FLOPS_ALL_DP_PACKED}
    optional: {MERGED: MERGE, MERGED_TOO: MERGE}
    define: {DP_FLOPS: DP_SCALAR+DP_PACKED}
    counters: {PMC3: MERGED, PMC2: DP_SCALAR, PMC5: MERGED_TOO, PMC4: DP_PACKED}
  - architectures: zen
    events: {DP_FLOPS: RETIRED_SSE_AVX_FLOPS_DOUBLE_ALL}
    optional: {MERGED: MERGE}
    counters: {PMC2: DP_FLOPS, PMC3: MERGED}
  - architectures: amd
    help: The event counts SSE and AVX operations of every precision, so single precision is included.
    events: {ALL_FLOPS: RETIRED_SSE_AVX_FLOPS_ALL}
    optional: {MERGED: MERGE}
    define: {DP_FLOPS: ALL_FLOPS}
    counters: {PMC2: ALL_FLOPS, PMC3: MERGED}
  - architectures: arm8_v1
    help: &speculative >-
      The events count operations of every precision, speculative ones too. SVE operations are counted for 128 bits
      and scaled to the core's full vector length, whatever their predicate.
    events: &arm {SVE_OPS: FP_SCALE_OPS_SPEC, FIXED_OPS: FP_FIXED_OPS_SPEC}
    define: {DP_FLOPS: 2*SVE_OPS+FIXED_OPS}
  - architectures: neoverse_sve
    help: *speculative
    events: *arm
    define: {DP_FLOPS: SVE_OPS+FIXED_OPS}
  - architectures: arm64fx
    help: >-
      Speculative operations are included. SVE operations are counted for 128 bits, whatever their predicate, so there
      is a metric for each vector length. DP [MFLOP/s] is for the usual 512 bits.
    events: {FIXED_OPS: FP_DP_FIXED_OPS_SPEC, SVE_OPS: FP_DP_SCALE_OPS_SPEC}
    define: {DP_FLOPS: FIXED_OPS+4*SVE_OPS}
    metrics:
      DP (FP) [MFLOP/s]: 1e-6*FIXED_OPS/time
      DP (FP+SVE128) [MFLOP/s]: 1e-6*(FIXED_OPS+SVE_OPS)/time
      DP (FP+SVE256) [MFLOP/s]: 1e-6*(FIXED_OPS+2*SVE_OPS)/time
      DP (FP+SVE512) [MFLOP/s]: 1e-6*DP_FLOPS/time
    counters: {PMC3: FIXED_OPS, PMC4: SVE_OPS}
    order: Clock [MHz], CPI, DP (FP) [MFLOP/s], DP (FP+SVE128) [MFLOP/s], DP (FP+SVE256) [MFLOP/s],
      DP (FP+SVE512) [MFLOP/s]
