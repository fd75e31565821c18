description: The energy that MEM_DP and MEM_SP show on Intel's servers
include: _CORE
variants:
  - architectures: [pre_skylake_ep, xeon, xeon6]
    optional: {PACKAGE: PWR_PKG_ENERGY, DRAM: PWR_DRAM_ENERGY}
    metrics:
      Energy [J]: PACKAGE
      Power [W]: PACKAGE/time
      Energy DRAM [J]: DRAM
      Power DRAM [W]: DRAM/time
    counters: {PWR0: PACKAGE, PWR3: DRAM}
  - architectures: generic
