description: Energy and power (socket-wide)
help: >-
  RAPL's figures for the program's sockets, whatever else runs there. The hardware updates them about once a
  millisecond, so they mean little for a region whose calls add up to less than some tens of milliseconds. Most CPUs
  have only some of the domains, and perf_event gives no temperature.
include: [_CORE, _UNCORE_CLOCK]
metrics:
  Energy [J]: PACKAGE
  Power [W]: PACKAGE/time
variants:
  - architectures: [pre_skylake_ep, skylakeX]
    events: &server {PACKAGE: PWR_PKG_ENERGY, DRAM: PWR_DRAM_ENERGY}
    optional: {TEMPERATURE: TEMP_CORE, CORES: PWR_PP0_ENERGY}
    metrics:
      Temperature [C]: TEMPERATURE
      Energy PP0 [J]: CORES
      Power PP0 [W]: CORES/time
      Energy DRAM [J]: DRAM
      Power DRAM [W]: DRAM/time
    counters: {TMP0: TEMPERATURE, PWR0: PACKAGE, PWR1: CORES, PWR3: DRAM, UBOXFIX: UNCORE_TICKS}
    order: &order Clock [MHz], Uncore Clock [MHz], CPI, Temperature [C], Energy [J], Power [W], Energy PP0 [J],
      Power PP0 [W], Energy DRAM [J], Power DRAM [W], Energy PLATFORM [J], Power PLATFORM [W]
  - architectures: ICX
    events: *server
    optional: &others {TEMPERATURE: TEMP_CORE, CORES: PWR_PP0_ENERGY, PLATFORM: PWR_PLATFORM_ENERGY}
    metrics: &domains
      Temperature [C]: TEMPERATURE
      Energy PP0 [J]: CORES
      Power PP0 [W]: CORES/time
      Energy DRAM [J]: DRAM
      Power DRAM [W]: DRAM/time
      Energy PLATFORM [J]: PLATFORM
      Power PLATFORM [W]: PLATFORM/time
    counters: {TMP0: TEMPERATURE, PWR0: PACKAGE, PWR1: CORES, PWR3: DRAM, PWR4: PLATFORM, UBOXFIX: UNCORE_TICKS}
    order: *order
  - architectures: xeon6
    events: *server
    optional: *others
    metrics: *domains
    counters: {TMP0: TEMPERATURE, PWR0: PACKAGE, PWR1: CORES, PWR3: DRAM, PWR4: PLATFORM, UBOX0: UNCORE_TICKS}
    order: *order
  - architectures: SPR
    events: *server
    optional: *others
    metrics: *domains
    counters: &counters {TMP0: TEMPERATURE, PWR0: PACKAGE, PWR1: CORES, PWR3: DRAM, PWR4: PLATFORM}
    order: *order
  - architectures: intel
    events: {PACKAGE: PWR_PKG_ENERGY}
    optional: {TEMPERATURE: TEMP_CORE, CORES: PWR_PP0_ENERGY, DRAM: PWR_DRAM_ENERGY, PLATFORM: PWR_PLATFORM_ENERGY}
    metrics: *domains
    counters: *counters
    order: *order
  - architectures: amd
    help: The cores' energy is that of all cores of the socket, where LIKWID gives each core's. It needs Linux 6.14.
    events: {PACKAGE: RAPL_PKG_ENERGY}
    optional: {CORES: RAPL_CORE_ENERGY}
    metrics:
      Energy Core [J]: CORES
      Power Core [W]: CORES/time
      Energy PKG [J]: PACKAGE
      Power PKG [W]: PACKAGE/time
    counters: {PWR0: CORES, PWR1: PACKAGE}
    order: Energy Core [J], Power Core [W], Energy PKG [J], Power PKG [W]
  - architectures: other_x86
    events: {PACKAGE: PWR_PKG_ENERGY}
