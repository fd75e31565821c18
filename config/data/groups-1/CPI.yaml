description: Cycles per instruction
include: CLOCK
metrics:
  IPC: INSTRUCTIONS/CYCLES
