description: Clock frequency and cycles per instruction
help: >-
  Cycles and instructions are those of user mode, and every hardware group has them. Energy is socket-wide, and is
  counted only where that is allowed.
include: [_CORE, _UNCORE_CLOCK]
variants:
  - architectures: [pre_skylake_ep, skylakeX, ICX]
    optional: &package {PACKAGE: PWR_PKG_ENERGY}
    metrics: &energy
      Energy [J]: PACKAGE
      Power [W]: PACKAGE/time
    counters: {PWR0: PACKAGE, UBOXFIX: UNCORE_TICKS}
    order: &order Clock [MHz], Uncore Clock [MHz], CPI, Energy [J], Power [W]
  - architectures: xeon6
    optional: *package
    metrics: *energy
    counters: {PWR0: PACKAGE, UBOX0: UNCORE_TICKS}
    order: *order
  - architectures: EMR
    optional: *package
    metrics: *energy
    counters: {PWR0: PACKAGE}
  - architectures: SPR
    optional: *package
    likwid_only: {UNCORE_TICKS: M2M_CLOCKTICKS}
    metrics:
      Uncore Clock [MHz]: 1e-6*UNCORE_TICKS/time
      Energy [J]: PACKAGE
      Power [W]: PACKAGE/time
    counters: {M2MC0: UNCORE_TICKS, PWR0: PACKAGE}
  - architectures: intel
    optional: *package
    metrics: *energy
    counters: {PWR0: PACKAGE}
  - architectures: amd
    help: &by_cpu_time >-
      The clock is cycles over CPU time, so it reads low for code that spends its time in the kernel. LIKWID's comes
      from APERF and MPERF on AMD.
    optional: {PACKAGE: RAPL_PKG_ENERGY}
    metrics: *energy
    counters: {PWR1: PACKAGE}
  - architectures: generic
    help: *by_cpu_time
