description: Branches and their mispredictions
help: A rate is per instruction, and the ratio is per branch.
include: _CORE
metrics:
  Branch rate: BRANCHES/INSTRUCTIONS
  Branch misprediction rate: MISPREDICTED/INSTRUCTIONS
  Branch misprediction ratio: MISPREDICTED/BRANCHES
  Instructions per branch: INSTRUCTIONS/BRANCHES
variants:
  - architectures: [skylakeX, ICX, SPR]
    events: {BRANCHES: BR_INST_RETIRED_ALL_BRANCHES, MISPREDICTED: BR_MISP_RETIRED_ALL_BRANCHES}
    counters: {PMC0: BRANCHES, PMC1: MISPREDICTED}
  - architectures: intel
    events: &generic {BRANCHES: branches, MISPREDICTED: branch-misses}
    counters: {PMC0: BRANCHES=BR_INST_RETIRED_ALL_BRANCHES, PMC1: MISPREDICTED=BR_MISP_RETIRED_ALL_BRANCHES}
  - architectures: amd
    events: {BRANCHES: RETIRED_BRANCH_INSTR, MISPREDICTED: RETIRED_MISP_BRANCH_INSTR}
    counters: &third {PMC2: BRANCHES, PMC3: MISPREDICTED}
  - architectures: arm64fx
    help: Speculative branches are included.
    events: {BRANCHES: BR_PRED, MISPREDICTED: BR_MIS_PRED}
    counters: *third
  - architectures: arm
    help: Retired branches only. On Neoverse N1, LIKWID counts speculative ones too.
    events: {BRANCHES: BR_RETIRED, MISPREDICTED: BR_MIS_PRED_RETIRED}
    counters: *third
  - architectures: generic
    events: *generic
