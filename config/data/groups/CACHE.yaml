description: L1 data cache miss rate and ratio
help: A rate is per instruction, and the ratio is per request.
include: _CORE
metrics:
  data cache requests: L1_REQUESTS
  data cache request rate: L1_REQUESTS/INSTRUCTIONS
  data cache misses: L1_MISSES
  data cache miss rate: L1_MISSES/INSTRUCTIONS
  data cache miss ratio: L1_MISSES/L1_REQUESTS
variants:
  - architectures: zen1_to_zen3
    help: A miss is a line that a load or store fetches, so prefetched lines are none.
    events: {L1_REQUESTS: DATA_CACHE_ACCESSES, L1_MISSES: DATA_CACHE_REFILLS_ALL}
    counters: &counters {PMC2: L1_REQUESTS, PMC3: L1_MISSES}
  - architectures: zen4_up
    help: A miss is any line that is fetched, prefetched ones too. AMD does not document the event for the requests.
    events: {L1_REQUESTS: DATA_CACHE_ACCESSES, L1_MISSES: ANY_DATA_CACHE_FILLS_ALL}
    counters: *counters
  - architectures: skylake_up
    help: A request is a retired load or store. A miss is any line that is fetched, prefetched ones too.
    events: {LOADS: MEM_INST_RETIRED_ALL_LOADS, STORES: MEM_INST_RETIRED_ALL_STORES, L1_MISSES: L1D_REPLACEMENT}
    define: {L1_REQUESTS: LOADS+STORES}
  - architectures: arm
    events: {L1_REQUESTS: L1D_CACHE, L1_MISSES: L1D_CACHE_REFILL}
