description: Load to store ratio
include: _CORE
metrics:
  Load to store ratio: LOADS/STORES
variants:
  - architectures: [hybrid, ADLN, knl]
    events: &generic {LOADS: L1-dcache-loads, STORES: L1-dcache-stores}
  - architectures: [skylakeX, ICX, SPR]
    help: &instructions Retired instructions that load or store.
    events: {LOADS: MEM_INST_RETIRED_ALL_LOADS, STORES: MEM_INST_RETIRED_ALL_STORES}
    counters: {PMC0: LOADS, PMC1: STORES}
  # On the rest of Intel's CPUs, scripts know the events by the names that the kernel has for the same codes.
  - architectures: skylake_up
    help: *instructions
    events: *generic
    counters: {PMC0: LOADS=MEM_INST_RETIRED_ALL_LOADS, PMC1: STORES=MEM_INST_RETIRED_ALL_STORES}
  - architectures: haswell_core
    help: &operations Retired operations that load or store.
    events: *generic
    counters: {PMC0: LOADS=MEM_UOPS_RETIRED_LOADS, PMC1: STORES=MEM_UOPS_RETIRED_STORES}
  - architectures: broadwell_core
    help: *operations
    events: *generic
    counters: {PMC0: LOADS=MEM_UOPS_RETIRED_LOADS_ALL, PMC1: STORES=MEM_UOPS_RETIRED_STORES_ALL}
  - architectures: e_core
    help: *operations
    events: *generic
    counters: {PMC0: LOADS=MEM_UOPS_RETIRED_ALL_LOADS, PMC1: STORES=MEM_UOPS_RETIRED_ALL_STORES}
  - architectures: amd
    help: Dispatched operations, speculative ones too. One that loads and stores counts as both.
    events: {ONLY_LOADS: LS_DISPATCH_LOADS, ONLY_STORES: LS_DISPATCH_STORES, UPDATES: LS_DISPATCH_LOAD_OP_STORES}
    define: {LOADS: ONLY_LOADS+UPDATES, STORES: ONLY_STORES+UPDATES}
    counters: {PMC2: ONLY_LOADS, PMC3: ONLY_STORES, PMC4: UPDATES}
  - architectures: arm8_n1
    help: &speculative Executed operations, speculative ones too. The last two ratios are shares of all such operations.
    events: &arm {LOADS: LD_SPEC, STORES: ST_SPEC}
    optional: &executed {EXECUTED: INST_SPEC}
    metrics: &shares
      Load ratio: LOADS/EXECUTED
      Store ratio: STORES/EXECUTED
    counters: {PMC2: LOADS, PMC3: STORES}
  - architectures: [neoverse, arm64fx]
    help: *speculative
    events: *arm
    optional: *executed
    metrics: *shares
    counters: {PMC0: EXECUTED, PMC1: CYCLES, PMC2: LOADS, PMC3: STORES}
  - architectures: generic
    events: *generic
