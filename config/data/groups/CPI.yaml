description: Cycles per instruction
help: A low CPI alone does not mean efficient code, since spinning and scalar code retire many instructions.
include: _CORE
metrics:
  IPC: INSTRUCTIONS/CYCLES
variants:
  - architectures: amd
    optional: {RETIRED_OPS: RETIRED_UOPS}
    metrics:
      CPI (based on uops): CYCLES/RETIRED_OPS
    counters: {PMC2: RETIRED_OPS}
    order: CPI (based on uops), IPC
  - architectures: generic
