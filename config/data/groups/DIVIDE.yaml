description: Divisions, and the time that the divider is busy
help: The duration is in cycles for each division.
include: _CORE
variants:
  - architectures: [skylake_core, sunny_cove]
    help: &edges >-
      A division is counted when the divider turns busy, so divisions that overlap count as one. Square roots are
      included.
    events: {DIVISIONS: ARITH_DIVIDER_COUNT, BUSY: ARITH_DIVIDER_ACTIVE}
    metrics: &divider
      Number of divide ops: DIVISIONS
      Avg. divide unit usage duration: BUSY/DIVISIONS
    counters: &intel {PMC0: DIVISIONS, PMC1: BUSY}
  - architectures: SPR
    help: *edges
    events: {FP_DIVISIONS: ARITH_FPDIV_COUNT, FP_BUSY: ARITH_FPDIV_ACTIVE, INT_DIVISIONS: ARITH_IDIV_COUNT,
             INT_BUSY: ARITH_IDIV_ACTIVE}
    metrics:
      Number of FP divide ops: FP_DIVISIONS
      Avg. FP divide unit usage duration: FP_BUSY/FP_DIVISIONS
      Number of INT divide ops: INT_DIVISIONS
      Avg. INT divide unit usage duration: INT_BUSY/INT_DIVISIONS
    counters: {PMC0: FP_DIVISIONS, PMC1: FP_BUSY, PMC2: INT_DIVISIONS, PMC3: INT_BUSY}
  - architectures: [golden_cove, SRF]
    help: *edges
    events: {DIVISIONS: ARITH_DIV_COUNT, BUSY: ARITH_DIV_ACTIVE}
    metrics: *divider
    counters: *intel
  - architectures: broadwell_core
    help: *edges
    events: {DIVISIONS: ARITH_FPU_DIV_COUNT, BUSY: ARITH_FPU_DIV_ACTIVE}
    metrics: *divider
    counters: *intel
  - architectures: haswell_core
    help: Intel does not document the event for the busy cycles.
    events: {DIVISIONS: ARITH_DIVIDER_UOPS, BUSY: ARITH_DIVIDER_CYCLES}
    metrics: *divider
    counters: *intel
  - architectures: amd
    help: Integer divisions only.
    events: {DIVISIONS: DIV_OP_COUNT, BUSY: DIV_BUSY_CYCLES}
    metrics: *divider
    counters: {PMC2: DIVISIONS, PMC3: BUSY}
