description: The share of the time on a CPU
help: Below 1, threads sleep or are displaced.
events:
  SW0: task-clock
metrics:
  Busy CPUs: SW0*1e-9/time
