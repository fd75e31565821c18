# Copy this file to the directory in which the program starts, or name it in LIKWID_AUTO_CONFIG.
# Every key is optional, and a variable in the environment wins over its key here.

threads: S:scatter               # Pin threads to the sockets in turn. Without this key nothing is pinned.
events: [OS, FAULTS]             # Groups or event strings. A region's calls take turns at them.
output: profile-%e-%p.txt        # %e program, %h host, %p pid, %r rank, %j job.

exclude: ["init*"]               # Regions to leave out, by name or function.
callers: 0                       # Split each parallel region by this many calling frames.
checkpoint: 10                   # The most seconds between writes of a running program's profile.
sampling: true                   # Or a fixed number of samples per second; 0 for none.
trace: false                     # Keep each thread's events, for a timeline.

groups:
  FAULTS:
    description: How fast the program touches new memory
    events:
      SW0: page-faults
    metrics:
      Page faults [1/s]: SW0/time
