description: The clock of the uncore, which makes sense only for one socket at a time
variants:
  - architectures: [pre_skylake_ep, skylakeX]
    likwid_only: {UNCORE_TICKS: UNCORE_CLOCK}
    metrics: &clock
      Uncore Clock [MHz]: 1e-6*UNCORE_TICKS/time
  - architectures: [ICX, xeon6]
    likwid_only: {UNCORE_TICKS: UNCORE_CLOCKTICKS}
    metrics: *clock
  - architectures: generic
