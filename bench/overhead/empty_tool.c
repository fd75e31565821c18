/* An OMPT tool that asks for the same events as likwid-auto, and does nothing. No tool can cost libomp less. */
#include <omp-tools.h>
#include <stddef.h>

static void ignore(void) {}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t* data) {
    (void)device, (void)data;
    const ompt_callbacks_t events[] = {
        ompt_callback_parallel_begin,   ompt_callback_parallel_end,   ompt_callback_implicit_task,
        ompt_callback_sync_region_wait, ompt_callback_task_create,    ompt_callback_task_schedule,
        ompt_callback_mutex_acquire,    ompt_callback_mutex_acquired, ompt_callback_reduction};
    const ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    for (size_t i = 0; i < sizeof events / sizeof *events; ++i) set_callback(events[i], ignore);
    return 1;
}

static void finalize(ompt_data_t* data) { (void)data; }

ompt_start_tool_result_t* ompt_start_tool(unsigned openmp_version, const char* runtime_version) {
    (void)openmp_version, (void)runtime_version;
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    return &tool;
}
