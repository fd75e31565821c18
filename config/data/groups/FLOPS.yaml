description: MFLOP/s of every precision
include: _CORE
variants:
  - architectures: SRF
    events: {DP_FLOPS: FP_FLOPS_RETIRED_FP64, SP_FLOPS: FP_FLOPS_RETIRED_FP32}
    metrics:
      DP [MFLOP/s]: 1e-6*DP_FLOPS/time
      SP [MFLOP/s]: 1e-6*SP_FLOPS/time
    counters: {PMC0: DP_FLOPS, PMC1: SP_FLOPS}
  - architectures: neoverse_sve
    help: See the help of FLOPS_DP.
    include: FLOPS_DP
    metrics:
      FP rate [MFLOP/s]: 1e-6*DP_FLOPS/time
    counters: {PMC3: FIXED_OPS, PMC4: SVE_OPS}
    order: Clock [MHz], CPI, FP rate [MFLOP/s]
