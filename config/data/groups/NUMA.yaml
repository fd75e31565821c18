description: Local and remote data traffic
include: _CORE
variants:
  - architectures: zen1_to_zen3
    help: &fills >-
      Lines that enter the L1 data cache, prefetched ones too. Local ones come from this NUMA node's caches, L2
      included, or from its memory.
    events:
      LOCAL_DEMANDS: DATA_CACHE_REFILLS_LOCAL_ALL
      REMOTE_DEMANDS: DATA_CACHE_REFILLS_REMOTE_ALL
      LOCAL_PREFETCHES: HWPREF_DATA_CACHE_FILLS_LOCAL_ALL
      REMOTE_PREFETCHES: HWPREF_DATA_CACHE_FILLS_REMOTE_ALL
    define: {LOCAL: LOCAL_DEMANDS+LOCAL_PREFETCHES, REMOTE: REMOTE_DEMANDS+REMOTE_PREFETCHES}
    metrics: &zen
      Local bandwidth [MBytes/s]: 1e-6*LINE*LOCAL/time
      Local data volume [GBytes]: 1e-9*LINE*LOCAL
      Remote bandwidth [MBytes/s]: 1e-6*LINE*REMOTE/time
      Remote data volume [GBytes]: 1e-9*LINE*REMOTE
      Total bandwidth [MBytes/s]: 1e-6*LINE*(LOCAL+REMOTE)/time
      Total data volume [GBytes]: 1e-9*LINE*(LOCAL+REMOTE)
    counters: {PMC0: LOCAL_DEMANDS, PMC1: REMOTE_DEMANDS, PMC2: LOCAL_PREFETCHES, PMC3: REMOTE_PREFETCHES}
  - architectures: zen4_up
    help: *fills
    events: {LOCAL: ANY_DATA_CACHE_FILLS_LOCAL_ALL, REMOTE: ANY_DATA_CACHE_FILLS_REMOTE_ALL}
    # These are a part of the other two.
    likwid_only:
      LOCAL_PREFETCHES: HWPREF_DATA_CACHE_FILLS_LOCAL_ALL
      REMOTE_PREFETCHES: HWPREF_DATA_CACHE_FILLS_REMOTE_DRAM
    metrics: *zen
    counters: {PMC0: LOCAL, PMC1: REMOTE, PMC2: LOCAL_PREFETCHES, PMC3: REMOTE_PREFETCHES}
  - architectures: haswellEP
    help: The lines that this program reads from memory, without write-backs.
    events: {LOCAL: OFFCORE_RESPONSE_0_LOCAL_DRAM, REMOTE: OFFCORE_RESPONSE_1_REMOTE_DRAM}
    metrics:
      Local DRAM data volume [GByte]: 1e-9*LINE*LOCAL
      Local DRAM bandwidth [MByte/s]: 1e-6*LINE*LOCAL/time
      Remote DRAM data volume [GByte]: 1e-9*LINE*REMOTE
      Remote DRAM bandwidth [MByte/s]: 1e-6*LINE*REMOTE/time
      Memory data volume [GByte]: 1e-9*LINE*(LOCAL+REMOTE)
      Memory bandwidth [MByte/s]: 1e-6*LINE*(LOCAL+REMOTE)/time
    counters: {PMC0: LOCAL, PMC1: REMOTE}
  - architectures: broadwellEP
    help: Socket-wide requests to this socket's memory, by whether they come from this socket or from another.
    events:
      BBOX0C0: REQUESTS_READS_LOCAL
      BBOX1C0: REQUESTS_READS_LOCAL
      BBOX0C1: REQUESTS_READS_REMOTE
      BBOX1C1: REQUESTS_READS_REMOTE
      BBOX0C2: REQUESTS_WRITES_LOCAL
      BBOX1C2: REQUESTS_WRITES_LOCAL
      BBOX0C3: REQUESTS_WRITES_REMOTE
      BBOX1C3: REQUESTS_WRITES_REMOTE
    define:
      LOCAL: BBOX0C0+BBOX1C0+BBOX0C2+BBOX1C2
      REMOTE: BBOX0C1+BBOX1C1+BBOX0C3+BBOX1C3
    metrics:
      Local bandwidth [MByte/s]: 1e-6*LINE*LOCAL/time
      Local data volume [GByte]: 1e-9*LINE*LOCAL
      Remote bandwidth [MByte/s]: 1e-6*LINE*REMOTE/time
      Remote data volume [GByte]: 1e-9*LINE*REMOTE
      Total bandwidth [MByte/s]: 1e-6*LINE*(LOCAL+REMOTE)/time
      Total data volume [GByte]: 1e-9*LINE*(LOCAL+REMOTE)
