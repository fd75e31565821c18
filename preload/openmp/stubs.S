// Entry points of the OpenMP runtimes that take any number of arguments, or whose arguments we only pass on.
#include "preload/libc/stub.inc"
#include "preload/openmp/entries.h"

// constructs.cpp
#define STUB(name) stub name, route_##name;
LIKWID_AUTO_CONSTRUCT_STARTS(STUB)

// kmp_teams.cpp
stub __kmpc_fork_call, route_fork_call
stub __kmpc_fork_call_if, route_fork_call_if
stub __kmpc_fork_teams, route_fork_teams
stub __kmpc_serialized_parallel, route_serialized_parallel

// doacross.cpp
.irp name, doacross_wait, doacross_ull_wait
stub GOMP_\name, route_GOMP_\name
.endr
.irp name, start, static_start, dynamic_start, guided_start, runtime_start
stub GOMP_loop_doacross_\name, route_GOMP_loop_doacross_\name
stub GOMP_loop_ull_doacross_\name, route_GOMP_loop_ull_doacross_\name
.endr
