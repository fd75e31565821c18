// Functions of the C library that take any number of arguments, or that switch stacks.
#include "preload/libc/stub.inc"

// jumps.cpp
.irp name, longjmp, _longjmp, siglongjmp, __longjmp_chk, setcontext
stub \name, route_\name
.endr

// restrictions.cpp
stub prctl, route_prctl
stub syscall, route_syscall
