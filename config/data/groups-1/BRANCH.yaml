description: Branches and their mispredictions
include: CLOCK
metrics:
  Branch rate: BRANCHES/INSTRUCTIONS
  Branch misprediction rate: MISPREDICTED/INSTRUCTIONS
  Branch misprediction ratio: MISPREDICTED/BRANCHES
  Instructions per branch: INSTRUCTIONS/BRANCHES
variants:
  - architectures: [skylakeX, ICX, SPR]
    events: {BRANCHES: BR_INST_RETIRED_ALL_BRANCHES, MISPREDICTED: BR_MISP_RETIRED_ALL_BRANCHES}
  - architectures: amd
    events: {BRANCHES: RETIRED_BRANCH_INSTR, MISPREDICTED: RETIRED_MISP_BRANCH_INSTR}
  - architectures: arm
    events: {BRANCHES: BR_RETIRED, MISPREDICTED: BR_MIS_PRED_RETIRED}
  - architectures: generic
    events: {BRANCHES: branches, MISPREDICTED: branch-misses}
