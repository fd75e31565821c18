/* Live counters: callbacks that receive the measurements of each call of a region. Link with -llikwid_auto.
 * Any thread may call any function, also from a callback. See docs/listeners.md. */
#ifndef LIKWID_AUTO_LIKWID_AUTO_H
#define LIKWID_AUTO_LIKWID_AUTO_H

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A function that returns int gives one of these on failure. One that returns a pointer gives NULL. */
enum likwid_auto_error {
    LIKWID_AUTO_ERROR_ARGUMENT = -1,     /* Null, unknown, freed, or of another scope. */
    LIKWID_AUTO_ERROR_TYPE = -2,         /* The counter has another type. */
    LIKWID_AUTO_ERROR_DISABLED = -3,     /* The counter is not enabled in the listener's set. */
    LIKWID_AUTO_ERROR_NOT_MEASURED = -4, /* The counter has no value in this sample. */
    LIKWID_AUTO_ERROR_ORDER = -5,        /* Set twice, unset without being set, or started without being stopped. */
    LIKWID_AUTO_ERROR_UNAVAILABLE = -6   /* No memory, or called from a signal handler that interrupted the library. */
};

enum likwid_auto_scope { LIKWID_AUTO_SCOPE_GLOBAL = 0, LIKWID_AUTO_SCOPE_THREAD = 1, LIKWID_AUTO_SCOPE_REGION = 2 };

enum likwid_auto_type {
    LIKWID_AUTO_TYPE_INT32 = 0,
    LIKWID_AUTO_TYPE_INT64 = 1,
    LIKWID_AUTO_TYPE_FLOAT = 2,
    LIKWID_AUTO_TYPE_DOUBLE = 3
};

enum likwid_auto_region_kind {
    LIKWID_AUTO_REGION_PARALLEL = 1,
    LIKWID_AUTO_REGION_MARKER = 2,
    LIKWID_AUTO_REGION_THREAD = 3, /* A pthread's life. */
    LIKWID_AUTO_REGION_KERNEL = 5  /* A Kokkos kernel, under the launcher. */
};

typedef struct likwid_auto_set likwid_auto_set;
typedef struct likwid_auto_listener likwid_auto_listener;
typedef struct likwid_auto_sample likwid_auto_sample;

/* Runs after a call has ended: on the thread that started the parallel region, stopped the marker, or is ending.
 * The sample is valid on that thread until the callback returns. */
typedef void (*likwid_auto_callback)(likwid_auto_listener* listener, const likwid_auto_sample* sample, void* user);

/* Names. Letter case is ignored. Every string that the library returns lasts as long as the process. */
const char* likwid_auto_error_text(int error);
int likwid_auto_scope_id(const char* name); /* "global", "thread" or "region" */
const char* likwid_auto_scope_name(int scope);
int likwid_auto_type_id(const char* name); /* "int32", "int64", "float" or "double" */
const char* likwid_auto_type_name(int type);

/* Counters. An id belongs to one scope, and may differ from run to run. */
int likwid_auto_counter_count(int scope);
int likwid_auto_counter_nth(int scope, int n);
int likwid_auto_counter_id(int scope, const char* name);
const char* likwid_auto_counter_name(int counter);
const char* likwid_auto_counter_help(int counter);
int likwid_auto_counter_type(int counter);
int likwid_auto_counter_scope(int counter);
/* Both print one line for each counter. */
int likwid_auto_list_counters(int scope, FILE* stream);
int likwid_auto_list_all_counters(FILE* stream);

/* A set starts with no counter enabled. It may be changed or freed while listeners use it. */
likwid_auto_set* likwid_auto_set_alloc(int scope);
int likwid_auto_set_enable(likwid_auto_set* set, int counter);
int likwid_auto_set_disable(likwid_auto_set* set, int counter);
int likwid_auto_set_free(likwid_auto_set* set);

/* Freeing a listener unsets it everywhere. The free and unset functions wait for the listener's running callbacks on
 * other threads to return, except when they are themselves called from a callback. */
likwid_auto_listener* likwid_auto_listener_alloc(likwid_auto_set* set, likwid_auto_callback callback, void* user);
int likwid_auto_listener_free(likwid_auto_listener* listener);

/* For a listener whose set has the global scope. */
int likwid_auto_set_global_listener(likwid_auto_listener* listener);
int likwid_auto_unset_global_listener(likwid_auto_listener* listener);

/* For the thread scope. `thread` is as in the report: the OpenMP thread number, or a pthread's order of creation. */
int likwid_auto_set_thread_listener(int thread, likwid_auto_listener* listener);
int likwid_auto_unset_thread_listener(int thread, likwid_auto_listener* listener);
int likwid_auto_set_all_threads_listener(likwid_auto_listener* listener);
int likwid_auto_unset_all_threads_listener(likwid_auto_listener* listener);
/* The number under which the calling thread's markers are reported. */
int likwid_auto_thread_number(void);

/* For the region scope. `name` is a marker's tag, or one of "sweep (jacobi.c:42)", "sweep" and "jacobi.c:42".
 * The region need not have run yet. An `id` comes from a sample. */
int likwid_auto_set_region_listener(const char* name, likwid_auto_listener* listener);
int likwid_auto_unset_region_listener(const char* name, likwid_auto_listener* listener);
int likwid_auto_set_region_id_listener(int id, likwid_auto_listener* listener);
int likwid_auto_unset_region_id_listener(int id, likwid_auto_listener* listener);
int likwid_auto_set_all_regions_listener(likwid_auto_listener* listener);
int likwid_auto_unset_all_regions_listener(likwid_auto_listener* listener);

/* These return 0 on success. On failure they return an error and leave `*value` unchanged. */
int likwid_auto_sample_get_int32(const likwid_auto_sample* sample, int counter, int32_t* value);
int likwid_auto_sample_get_int64(const likwid_auto_sample* sample, int counter, int64_t* value);
int likwid_auto_sample_get_float(const likwid_auto_sample* sample, int counter, float* value);
int likwid_auto_sample_get_double(const likwid_auto_sample* sample, int counter, double* value);
/* Stores 1 if the counter's value is exact. For an estimate, stores the fraction of the time that was counted. */
int likwid_auto_sample_get_coverage(const likwid_auto_sample* sample, int counter, double* value);

/* The region and thread that a sample describes. These work in every scope. */
int likwid_auto_sample_region_id(const likwid_auto_sample* sample);
int likwid_auto_sample_region_kind(const likwid_auto_sample* sample);
const char* likwid_auto_sample_region_name(const likwid_auto_sample* sample);
int likwid_auto_sample_thread(const likwid_auto_sample* sample);

/* Pause and resume measuring, for all threads. Stops nest: a region that begins while stops outnumber starts is not
 * measured. LIKWID_AUTO_PAUSED=1 counts as one stop. */
int likwid_auto_collection_stop(void);
int likwid_auto_collection_start(void);

#ifdef __cplusplus
}
#endif

#endif
