description: Energy and power (socket-wide)
include: CLOCK
metrics:
  Energy [J]: PACKAGE
  Power [W]: PACKAGE/time
variants:
  - architectures: [skylakeX, ICX, SPR]
    events: {PACKAGE: PWR_PKG_ENERGY, DRAM: PWR_DRAM_ENERGY}
    metrics:
      Energy DRAM [J]: DRAM
      Power DRAM [W]: DRAM/time
  - architectures: amd
    events: {PACKAGE: RAPL_PKG_ENERGY}
    metrics:
      Energy PKG [J]: PACKAGE
      Power PKG [W]: PACKAGE/time
  - architectures: [haswell, haswellEP, broadwell, broadwellEP, broadwellD, skylake, skylakeX, ICL, TGL, RKL, ICX, SPR, GNR, SRF, knl, other_x86, hybrid, ADLN]
    events: {PACKAGE: PWR_PKG_ENERGY}
