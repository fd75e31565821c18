description: Top-down analysis
help: >-
  What became of the pipeline's slots: empty for want of instructions (front end), spent on a wrong path
  (speculation), useful (retiring), or stalled on memory or execution units (back end).
include: _CORE
metrics:
  IPC: INSTRUCTIONS/CYCLES
  Total Slots: SLOTS
  Slots Retired: RETIRED
  Front End [%]: 100*FRONT_END/SLOTS
  Speculation [%]: 100*WASTED/SLOTS
  Retiring [%]: 100*RETIRED/SLOTS
  Back End [%]: 100*BACK_END/SLOTS
variants:
  - architectures: [pre_skylake, skylake_core]
    help: Right only while the core's other hardware thread is idle; otherwise its slots pass for back end.
    events:
      ISSUED: UOPS_ISSUED_ANY
      RETIRED: UOPS_RETIRED_RETIRE_SLOTS
      FRONT_END: IDQ_UOPS_NOT_DELIVERED_CORE
      RECOVERY: INT_MISC_RECOVERY_CYCLES
    define: {SLOTS: 4*CYCLES, WASTED: ISSUED-RETIRED+4*RECOVERY, BACK_END: SLOTS-FRONT_END-ISSUED-4*RECOVERY}
    metrics:
      Fetch Bubbles: FRONT_END
      Recovery Bubbles: 4*RECOVERY
    counters: {PMC0: ISSUED, PMC1: RETIRED, PMC2: FRONT_END, PMC3: RECOVERY}
    order: IPC, Total Slots, Slots Retired, Fetch Bubbles, Recovery Bubbles,
      Front End [%], Speculation [%], Retiring [%], Back End [%]
  - architectures: sunny_cove
    help: These are Intel's formulas. LIKWID gives the core's own shares without Intel's corrections.
    events:
      SLOTS: TOPDOWN_SLOTS_P
      UNDELIVERED: IDQ_UOPS_NOT_DELIVERED_CORE
      DROPPED: INT_MISC_UOP_DROPPING
      RETIRED: UOPS_RETIRED_SLOTS
      STALLED: TOPDOWN_BACKEND_BOUND_SLOTS
      CLEARS: INT_MISC_CLEARS_COUNT
    define:
      FRONT_END: UNDELIVERED-DROPPED
      BACK_END: STALLED+5*CLEARS
      WASTED: &remainder max(SLOTS-FRONT_END-BACK_END-RETIRED,0)
    metrics:
      Total slots: SLOTS
    order: IPC, Total slots, Front End [%], Speculation [%], Retiring [%], Back End [%]
  - architectures: golden_cove
    help: >-
      These are Intel's formulas. LIKWID gives the core's own shares without Intel's corrections. The metrics of level 2
      are shares of the slots from 0 to 1, and are counted as far as registers are free. On a hybrid CPU, only P cores
      count.
    events:
      SLOTS: TOPDOWN_SLOTS_P
      UNDELIVERED: IDQ_UOPS_NOT_DELIVERED_CORE
      DROPPED: INT_MISC_UOP_DROPPING
      RETIRED: UOPS_RETIRED_SLOTS
      BACK_END: TOPDOWN_BACKEND_BOUND_SLOTS
    optional:
      MEMORY: TOPDOWN_MEMORY_BOUND_SLOTS
      MISPREDICTED: TOPDOWN_BR_MISPREDICT_SLOTS
      EMPTY_CYCLES: IDQ_UOPS_NOT_DELIVERED_CYCLES_0_UOPS_DELIV_CORE
      HEAVY: UOPS_RETIRED_HEAVY
    define: {FRONT_END: UNDELIVERED-DROPPED, WASTED: *remainder}
    metrics:
      Bad Speculation [%]: 100*WASTED/SLOTS
      L2 Heavy Ops: HEAVY/SLOTS
      L2 Mispredicts: MISPREDICTED/SLOTS
      L2 Fetch latency: (6*EMPTY_CYCLES-DROPPED)/SLOTS
      L2 Memory bound: MEMORY/SLOTS
    order: IPC, Front End [%], Bad Speculation [%], Retiring [%], Back End [%], L2 Heavy Ops, L2 Mispredicts,
      L2 Fetch latency, L2 Memory bound
  - architectures: lion_cove
    help: Only P cores count.
    events: {SLOTS: TOPDOWN_SLOTS_P, FRONT_END: IDQ_UOPS_NOT_DELIVERED_CORE, RETIRED: UOPS_RETIRED_SLOTS,
             BACK_END: TOPDOWN_BACKEND_BOUND_SLOTS}
    define: {WASTED: *remainder}
  - architectures: SRF
    events: &e_core {RETIRED: TOPDOWN_RETIRING_ALL, WASTED: TOPDOWN_BAD_SPECULATION_ALL,
                     FRONT_END: TOPDOWN_FE_BOUND_ALL, BACK_END: TOPDOWN_BE_BOUND_ALL}
    define: {SLOTS: 6*CYCLES}
    counters: {PMC0: RETIRED, PMC1: WASTED, PMC2: FRONT_END, PMC3: BACK_END}
    order: IPC, Front End [%], Speculation [%], Retiring [%], Back End [%]
  - architectures: ADLN
    events: *e_core
    define: {SLOTS: 5*CYCLES}
  - architectures: zen4
    help: What is missing from 100% went to the core's other hardware thread.
    events: &zen
      FRONT_END: NO_DISPATCH_PER_SLOT_FRONTEND
      BACK_END: NO_DISPATCH_PER_SLOT_BACKEND
      DISPATCHED: OPS_DISPATCHED_ALL
      RETIRED: RETIRED_UOPS
    define: {SLOTS: 6*CYCLES, WASTED: DISPATCHED-RETIRED}
  - architectures: zen5
    help: >-
      The metrics without a unit are shares from 0 to 1. SMT contention is what the other four leave, since no register
      is free for its own event.
    events: *zen
    define: {SLOTS: 8*CYCLES, WASTED: DISPATCHED-RETIRED}
    metrics:
      Total Dispatch Slots: SLOTS
      Frontend Bound: FRONT_END/SLOTS
      Backend Bound: BACK_END/SLOTS
      Retiring: RETIRED/SLOTS
      Bad Speculation: WASTED/SLOTS
      SMT contention: max(1-(FRONT_END+BACK_END+DISPATCHED)/SLOTS,0)
    counters: {PMC0: CYCLES, PMC1: FRONT_END=DISPATCH_STALLS_PER_SLOT_FRONTEND,
               PMC2: BACK_END=DISPATCH_STALLS_PER_SLOT_BACKEND, PMC3: RETIRED, PMC4: DISPATCHED=UOPS_DISP_FROM_ANY}
    order: Clock [MHz], Total Dispatch Slots, Frontend Bound, Backend Bound, Retiring, Bad Speculation, SMT contention
  - architectures: arm8_n2_early
    help: >-
      Arm's base method. Before r0p3 the core counts one slot too many for the front end in each cycle, which is taken
      off.
    events: {FRONT_END_AS_COUNTED: STALL_SLOT_FRONTEND, BACK_END: STALL_SLOT_BACKEND, EXECUTED: OP_SPEC, KEPT: OP_RETIRED}
    define:
      SLOTS: 5*CYCLES
      FRONT_END: FRONT_END_AS_COUNTED-CYCLES
      RETIRED: &retired (SLOTS-FRONT_END-BACK_END)*KEPT/EXECUTED
      WASTED: &wasted (SLOTS-FRONT_END-BACK_END)*(1-KEPT/EXECUTED)
  - architectures: [arm8_n2, arm8_n3]
    help: &base >-
      Arm's base method. The refill of the pipeline after a misprediction counts as a stall, not as speculation.
    events: &arm {FRONT_END: STALL_SLOT_FRONTEND, BACK_END: STALL_SLOT_BACKEND, EXECUTED: OP_SPEC, KEPT: OP_RETIRED}
    define: {SLOTS: 5*CYCLES, RETIRED: *retired, WASTED: *wasted}
  - architectures: arm8_v3
    help: *base
    events: *arm
    define: {SLOTS: 10*CYCLES, RETIRED: *retired, WASTED: *wasted}
  - architectures: neoverse_v
    help: *base
    events: *arm
    define: {SLOTS: 8*CYCLES, RETIRED: *retired, WASTED: *wasted}
