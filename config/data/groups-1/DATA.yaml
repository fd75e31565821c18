description: Load to store ratio
include: CLOCK
metrics:
  Load to store ratio: LOADS/STORES
variants:
  - architectures: [skylakeX, ICX, SPR]
    events: {LOADS: MEM_INST_RETIRED_ALL_LOADS, STORES: MEM_INST_RETIRED_ALL_STORES}
  - architectures: amd
    events: {ONLY_LOADS: LS_DISPATCH_LOADS, ONLY_STORES: LS_DISPATCH_STORES, UPDATES: LS_DISPATCH_LOAD_OP_STORES}
    define: {LOADS: ONLY_LOADS+UPDATES, STORES: ONLY_STORES+UPDATES}
  - architectures: [arm8_n1, arm8_v1, nvidia_grace]
    events: {LOADS: LD_SPEC, STORES: ST_SPEC}
  - architectures: generic
    events: {LOADS: L1-dcache-loads, STORES: L1-dcache-stores}
