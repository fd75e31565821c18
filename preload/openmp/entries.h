// The entry points of an OpenMP runtime that we call or stand in front of.
#pragma once

// clang-format off
#define LIKWID_AUTO_CHUNKED_LOOPS(X) \
    X(GOMP_parallel_loop_static) X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided) \
    X(GOMP_parallel_loop_nonmonotonic_dynamic) X(GOMP_parallel_loop_nonmonotonic_guided)
#define LIKWID_AUTO_RUNTIME_LOOPS(X) \
    X(GOMP_parallel_loop_runtime) X(GOMP_parallel_loop_nonmonotonic_runtime) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
#define LIKWID_AUTO_LEGACY_CHUNKED_LOOPS(X) \
    X(GOMP_parallel_loop_static_start) X(GOMP_parallel_loop_dynamic_start) X(GOMP_parallel_loop_guided_start)

// Functions that can wait, by signature.
#define LIKWID_AUTO_BARRIERS(X) X(GOMP_barrier) X(GOMP_loop_end) X(GOMP_sections_end)
#define LIKWID_AUTO_CANCELLABLE_BARRIERS(X) X(GOMP_barrier_cancel) X(GOMP_loop_end_cancel) X(GOMP_sections_end_cancel)
#define LIKWID_AUTO_OTHER_WAITS(X) \
    X(GOMP_barrier_ext) X(GOMP_barrier_cancel_ext) X(GOMP_taskwait) X(GOMP_taskgroup_end) X(GOMP_taskwait_depend) \
    X(GOMP_single_copy_start) X(GOMP_single_copy_end) X(GOMP_workshare_task_reduction_unregister) \
    X(GOMP_critical_start) X(GOMP_critical_name_start) X(GOMP_atomic_start) X(GOMP_ordered_start) \
    X(GOMP_target_ext) X(GOMP_target_update_ext) X(GOMP_target_enter_exit_data)
#define LIKWID_AUTO_LOCKS(X) X(omp_set_lock) X(omp_set_nest_lock) X(omp_set_lock_) X(omp_set_nest_lock_)
#define LIKWID_AUTO_ORDERED_LOOPS(X) \
    X(GOMP_loop_ordered_static_next) X(GOMP_loop_ordered_dynamic_next) X(GOMP_loop_ordered_guided_next) \
    X(GOMP_loop_ordered_runtime_next) X(GOMP_loop_ull_ordered_static_next) X(GOMP_loop_ull_ordered_dynamic_next) \
    X(GOMP_loop_ull_ordered_guided_next) X(GOMP_loop_ull_ordered_runtime_next)
#define LIKWID_AUTO_DOACROSS_STARTS(X) \
    X(GOMP_loop_doacross_start) X(GOMP_loop_doacross_static_start) X(GOMP_loop_doacross_dynamic_start) \
    X(GOMP_loop_doacross_guided_start) X(GOMP_loop_doacross_runtime_start) X(GOMP_loop_ull_doacross_start) \
    X(GOMP_loop_ull_doacross_static_start) X(GOMP_loop_ull_doacross_dynamic_start) \
    X(GOMP_loop_ull_doacross_guided_start) X(GOMP_loop_ull_doacross_runtime_start)
#define LIKWID_AUTO_DOACROSS_WAITS(X) X(GOMP_doacross_wait) X(GOMP_doacross_ull_wait)
#define LIKWID_AUTO_ORDERED_ITERATION_ENDS(X) \
    X(__kmpc_dispatch_fini_4) X(__kmpc_dispatch_fini_4u) X(__kmpc_dispatch_fini_8) X(__kmpc_dispatch_fini_8u)

// Functions that begin a construct, by what they say of it.
#define LIKWID_AUTO_BALANCED_LOOP_STARTS(X) \
    X(GOMP_loop_dynamic_start) X(GOMP_loop_guided_start) \
    X(GOMP_loop_nonmonotonic_dynamic_start) X(GOMP_loop_nonmonotonic_guided_start) \
    X(GOMP_loop_ull_dynamic_start) X(GOMP_loop_ull_guided_start) \
    X(GOMP_loop_ull_nonmonotonic_dynamic_start) X(GOMP_loop_ull_nonmonotonic_guided_start)
#define LIKWID_AUTO_RUNTIME_LOOP_STARTS(X) \
    X(GOMP_loop_runtime_start) X(GOMP_loop_nonmonotonic_runtime_start) X(GOMP_loop_maybe_nonmonotonic_runtime_start) \
    X(GOMP_loop_ull_runtime_start) X(GOMP_loop_ull_nonmonotonic_runtime_start) \
    X(GOMP_loop_ull_maybe_nonmonotonic_runtime_start)
#define LIKWID_AUTO_OTHER_LOOP_STARTS(X) \
    X(GOMP_loop_start) X(GOMP_loop_ull_start) X(GOMP_loop_ordered_start) X(GOMP_loop_ull_ordered_start) \
    X(GOMP_loop_ordered_static_start) X(GOMP_loop_ordered_dynamic_start) X(GOMP_loop_ordered_guided_start) \
    X(GOMP_loop_ordered_runtime_start) X(GOMP_loop_ull_ordered_static_start) X(GOMP_loop_ull_ordered_dynamic_start) \
    X(GOMP_loop_ull_ordered_guided_start) X(GOMP_loop_ull_ordered_runtime_start)
#define LIKWID_AUTO_SECTIONS_STARTS(X) X(GOMP_sections_start) X(GOMP_sections2_start)
#define LIKWID_AUTO_CLANG_LOOP_STARTS(X) \
    X(__kmpc_for_static_init_4) X(__kmpc_for_static_init_4u) X(__kmpc_for_static_init_8) X(__kmpc_for_static_init_8u) \
    X(__kmpc_dispatch_init_4) X(__kmpc_dispatch_init_4u) X(__kmpc_dispatch_init_8) X(__kmpc_dispatch_init_8u)
#define LIKWID_AUTO_CLANG_MASTERS(X) X(__kmpc_master) X(__kmpc_masked)
#define LIKWID_AUTO_CONSTRUCT_STARTS(X) \
    LIKWID_AUTO_BALANCED_LOOP_STARTS(X) LIKWID_AUTO_RUNTIME_LOOP_STARTS(X) LIKWID_AUTO_OTHER_LOOP_STARTS(X) \
    LIKWID_AUTO_SECTIONS_STARTS(X) X(GOMP_single_start) \
    LIKWID_AUTO_CLANG_LOOP_STARTS(X) LIKWID_AUTO_CLANG_MASTERS(X) X(__kmpc_single)

#define LIKWID_AUTO_OPENMP_ENTRIES(X) \
    X(omp_get_thread_num) X(omp_get_num_threads) X(omp_get_max_threads) X(omp_get_max_threads_) \
    X(omp_set_num_threads) X(omp_set_num_threads_) X(omp_set_num_threads_8_) X(ompc_set_num_threads) \
    X(GOMP_parallel) X(GOMP_parallel_sections) X(GOMP_parallel_reductions) X(GOMP_teams_reg) \
    LIKWID_AUTO_CHUNKED_LOOPS(X) LIKWID_AUTO_RUNTIME_LOOPS(X) \
    X(GOMP_parallel_start) X(GOMP_parallel_sections_start) X(GOMP_parallel_loop_runtime_start) X(GOMP_parallel_end) \
    LIKWID_AUTO_LEGACY_CHUNKED_LOOPS(X) \
    LIKWID_AUTO_BARRIERS(X) LIKWID_AUTO_CANCELLABLE_BARRIERS(X) LIKWID_AUTO_OTHER_WAITS(X) \
    LIKWID_AUTO_CONSTRUCT_STARTS(X) X(omp_get_schedule) X(omp_get_num_devices) \
    LIKWID_AUTO_LOCKS(X) LIKWID_AUTO_ORDERED_LOOPS(X) LIKWID_AUTO_DOACROSS_WAITS(X) \
    LIKWID_AUTO_ORDERED_ITERATION_ENDS(X) LIKWID_AUTO_DOACROSS_STARTS(X) X(__kmpc_doacross_wait) \
    X(GOMP_task) X(GOMP_taskloop) X(GOMP_taskloop_ull) X(__kmpc_taskloop) \
    X(__kmpc_fork_call) X(__kmpc_fork_call_if) X(__kmpc_fork_teams) X(__kmpc_serialized_parallel)
// clang-format on

#ifndef __ASSEMBLER__
namespace likwid_auto::preload {

#define LIKWID_AUTO_ENUMERATOR(name) name,
enum class Entry : unsigned char { LIKWID_AUTO_OPENMP_ENTRIES(LIKWID_AUTO_ENUMERATOR) count };
#undef LIKWID_AUTO_ENUMERATOR

}  // namespace likwid_auto::preload
#endif
