threads: N:0
skip: 0x0
events: [FAULTS, ./switches.txt, ./busy.yaml]
output: out.txt
silent: false
debug: 0
include: ["*"]
exclude: ["setup*"]
callers: 1
checkpoint: 5
exact: true
strict: true
paused: false
groups:
  FAULTS:
    description: How fast the program touches new memory
    events:
      SW0: page-faults
    metrics:
      Page faults [1/s]: SW0/time
