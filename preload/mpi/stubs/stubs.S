// All of liblikwid_auto_mpi.so's MPI functions. Each passes its arguments, as 14 words, to likwid_auto_mpi_call in the
// main library: see preload/mpi/hook.cpp. That covers the arguments on the stack, and Fortran's hidden ones.

.text
.p2align 4
.type pass_on, %function
pass_on:
    .cfi_startproc
#if defined(__x86_64__)
    push %rax  // For alignment.
    .cfi_adjust_cfa_offset 8
    .rept 8
    push 72(%rsp)
    .cfi_adjust_cfa_offset 8
    .endr
    .irp register, r9, r8, rcx, rdx, rsi, rdi
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rsp, %rdi
    mov %r11, %rsi
    mov 120(%rsp), %rdx
    call *likwid_auto_mpi_call@GOTPCREL(%rip)
    add $120, %rsp
    .cfi_adjust_cfa_offset -120
    ret
#else
    stp x29, x30, [sp, #-128]!
    .cfi_adjust_cfa_offset 128
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    stp x0, x1, [sp, #16]
    stp x2, x3, [sp, #32]
    stp x4, x5, [sp, #48]
    stp x6, x7, [sp, #64]
    .irp offset, 0, 16, 32
    ldp x0, x1, [sp, #128 + \offset]
    stp x0, x1, [sp, #80 + \offset]
    .endr
    add x0, sp, #16
    mov x1, x9
    mov x2, x30
    bl likwid_auto_mpi_call
    ldp x29, x30, [sp], #128
    .cfi_adjust_cfa_offset -128
    .cfi_restore x29
    .cfi_restore x30
    ret
#endif
    .cfi_endproc
.size pass_on, . - pass_on

.set stub_count, 0

// The label is an MpiStub: see preload/mpi/targets.h.
.macro stub name
    .section .rodata
    .p2align 1
.Lstub_\name:
    .short stub_count
    .asciz "\name"
    .set stub_count, stub_count + 1

    .text
    .globl \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    lea .Lstub_\name(%rip), %r11
    jmp pass_on
#else
    adr x9, .Lstub_\name
    b pass_on
#endif
    .cfi_endproc
    .size \name, . - \name
.endm

// For C, for mpif.h and `use mpi`, and for `use mpi_f08` without and with array descriptors.
#define MPI_PLAIN(name, lower, ...) \
    stub MPI_##name; stub mpi_##lower##_; stub mpi_##lower##_f08_; stub mpi_##lower##_f08ts_
#define MPI_LARGE(name, lower, ...) MPI_PLAIN(name, lower); stub MPI_##name##_c
#include "core/model/mpi_functions.inc"

.section .note.GNU-stack, "", %progbits
