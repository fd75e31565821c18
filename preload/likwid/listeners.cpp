// The functions of likwid-auto.h.
#pragma GCC visibility push(default)
#include "likwid-auto/likwid-auto.h"
#pragma GCC visibility pop

#include <strings.h>

#include "core/base/export.h"
#include "core/listeners/sample.h"
#include "core/regions/pause.h"
#include "core/regions/thread_life.h"
#include "preload/likwid/tags.h"

namespace likwid_auto::preload {
namespace {

using core::Listeners;
using core::Target;

constexpr const char* scope_names[] = {"global", "thread", "region"};
constexpr const char* type_names[] = {"int32", "int64", "float", "double"};
constexpr const char* error_texts[] = {
    "no error",
    "an argument is null, unknown, freed, or of another scope",
    "the counter has another type",
    "the counter is not enabled in the listener's set",
    "the counter was not measured in this call",
    "set twice, unset without being set, or started without being stopped",
    "there is no memory, or a signal handler interrupted the library",
};

static_assert(LIKWID_AUTO_REGION_PARALLEL == static_cast<int>(core::RegionKind::parallel) &&
              LIKWID_AUTO_REGION_MARKER == static_cast<int>(core::RegionKind::marker) &&
              LIKWID_AUTO_REGION_THREAD == static_cast<int>(core::RegionKind::thread) &&
              LIKWID_AUTO_REGION_KERNEL == static_cast<int>(core::RegionKind::kernel));

int id_among(std::span<const char* const> names, const char* name) {
    for (std::size_t i = 0; name != nullptr && i < names.size(); ++i) {
        if (strcasecmp(names[i], name) == 0) return static_cast<int>(i);
    }
    return LIKWID_AUTO_ERROR_ARGUMENT;
}

const char* name_among(std::span<const char* const> names, long id) {
    return id >= 0 && id < std::ssize(names) ? names[static_cast<std::size_t>(id)] : nullptr;
}

/// Returns the result of `step(Listeners&)`. If that cannot run, it returns null or an error, by the result's type.
template <typename Step>
auto with_listeners(Step&& step) {
    std::invoke_result_t<Step, Listeners&> result{};
    if constexpr (std::is_same_v<decltype(result), int>) result = LIKWID_AUTO_ERROR_UNAVAILABLE;
    core::with_thread([&](core::Thread& thread) {
        if (Listeners* listeners = Listeners::of(*thread.process)) result = step(*listeners);
    });
    return result;
}

const core::Counter* find_counter(int id) {
    return with_listeners([&](Listeners& all) { return all.counters().find(id); });
}

int switch_counter(likwid_auto_set* set, int counter, bool enabled) {
    return with_listeners(
        [&](Listeners& all) { return all.switch_counter(static_cast<core::CounterSet*>(set), counter, enabled); });
}

// A bad argument becomes this target, which every listener is refused for.
constexpr Target no_target{.scope = -1};
constexpr Target whole_process{.scope = LIKWID_AUTO_SCOPE_GLOBAL};
constexpr Target all_threads{.scope = LIKWID_AUTO_SCOPE_THREAD};
constexpr Target all_regions{.scope = LIKWID_AUTO_SCOPE_REGION};

Target one_thread(int number) { return number < 0 ? no_target : Target{LIKWID_AUTO_SCOPE_THREAD, number}; }
Target one_region(int id) { return id <= 0 ? no_target : Target{LIKWID_AUTO_SCOPE_REGION, id}; }
Target one_region(const char* name) {
    return name == nullptr ? no_target : Target{LIKWID_AUTO_SCOPE_REGION, Target::all, c_text(name)};
}

int set_on(const Target& target, likwid_auto_listener* listener) {
    return with_listeners([&](Listeners& all) { return all.set(target, static_cast<core::Listener*>(listener)); });
}

int unset_on(const Target& target, likwid_auto_listener* listener) {
    return with_listeners([&](Listeners& all) { return all.unset(target, static_cast<core::Listener*>(listener)); });
}

const core::Sample& sample_of(const likwid_auto_sample* sample) { return *static_cast<const core::Sample*>(sample); }

template <typename T>
int get_value(const likwid_auto_sample* sample, int counter, int type, T* value,
              double core::EventValue::*part = &core::EventValue::value) {
    if (sample == nullptr || value == nullptr) return LIKWID_AUTO_ERROR_ARGUMENT;
    core::EventValue read;
    const int error = sample_of(sample).read(counter, type, read);
    if (error != 0) return error;
    constexpr double to_nearest = std::is_integral_v<T> ? 0.5 : 0;  // No value is negative, and we do without libm.
    *value = static_cast<T>(read.*part + to_nearest);
    return 0;
}

}  // namespace

extern "C" {

LIKWID_AUTO_EXPORT const char* likwid_auto_error_text(int error) { return name_among(error_texts, -long{error}); }
LIKWID_AUTO_EXPORT int likwid_auto_scope_id(const char* name) { return id_among(scope_names, name); }
LIKWID_AUTO_EXPORT const char* likwid_auto_scope_name(int scope) { return name_among(scope_names, scope); }
LIKWID_AUTO_EXPORT int likwid_auto_type_id(const char* name) { return id_among(type_names, name); }
LIKWID_AUTO_EXPORT const char* likwid_auto_type_name(int type) { return name_among(type_names, type); }

LIKWID_AUTO_EXPORT int likwid_auto_counter_count(int scope) {
    return with_listeners([&](Listeners& all) { return all.counters().count(scope); });
}
LIKWID_AUTO_EXPORT int likwid_auto_counter_nth(int scope, int n) {
    return with_listeners([&](Listeners& all) { return all.counters().nth(scope, n); });
}
LIKWID_AUTO_EXPORT int likwid_auto_counter_id(int scope, const char* name) {
    return with_listeners([&](Listeners& all) { return all.counters().named(scope, name); });
}
LIKWID_AUTO_EXPORT const char* likwid_auto_counter_name(int counter) {
    const core::Counter* found = find_counter(counter);
    return found == nullptr ? nullptr : found->name;
}
LIKWID_AUTO_EXPORT const char* likwid_auto_counter_help(int counter) {
    const core::Counter* found = find_counter(counter);
    return found == nullptr ? nullptr : found->help;
}
LIKWID_AUTO_EXPORT int likwid_auto_counter_type(int counter) {
    const core::Counter* found = find_counter(counter);
    return found == nullptr ? LIKWID_AUTO_ERROR_ARGUMENT : static_cast<int>(found->type);
}
LIKWID_AUTO_EXPORT int likwid_auto_counter_scope(int counter) {
    return find_counter(counter) == nullptr ? LIKWID_AUTO_ERROR_ARGUMENT : counter / core::ids_per_scope;
}

LIKWID_AUTO_EXPORT int likwid_auto_list_counters(int scope, FILE* stream) {
    const int count = stream == nullptr ? LIKWID_AUTO_ERROR_ARGUMENT : likwid_auto_counter_count(scope);
    for (int n = 0; n < count; ++n) {
        const core::Counter& counter = *find_counter(likwid_auto_counter_nth(scope, n));
        fprintf(stream, "%-6s  %-6s  %-20s  %s\n", scope_names[scope], type_names[counter.type], counter.name,
                counter.help);
    }
    return std::min(count, 0);
}
LIKWID_AUTO_EXPORT int likwid_auto_list_all_counters(FILE* stream) {
    int error = 0;
    for (int scope = 0; error == 0 && scope < core::scope_count; ++scope)
        error = likwid_auto_list_counters(scope, stream);
    return error;
}

LIKWID_AUTO_EXPORT likwid_auto_set* likwid_auto_set_alloc(int scope) {
    return with_listeners([&](Listeners& all) { return all.make_set(scope); });
}
LIKWID_AUTO_EXPORT int likwid_auto_set_enable(likwid_auto_set* set, int counter) {
    return switch_counter(set, counter, true);
}
LIKWID_AUTO_EXPORT int likwid_auto_set_disable(likwid_auto_set* set, int counter) {
    return switch_counter(set, counter, false);
}
LIKWID_AUTO_EXPORT int likwid_auto_set_free(likwid_auto_set* set) {
    return with_listeners([&](Listeners& all) { return all.free_set(static_cast<core::CounterSet*>(set)); });
}

LIKWID_AUTO_EXPORT likwid_auto_listener* likwid_auto_listener_alloc(likwid_auto_set* set, likwid_auto_callback callback,
                                                                    void* user) {
    return with_listeners(
        [&](Listeners& all) { return all.make_listener(static_cast<core::CounterSet*>(set), callback, user); });
}
LIKWID_AUTO_EXPORT int likwid_auto_listener_free(likwid_auto_listener* listener) {
    return with_listeners([&](Listeners& all) { return all.free_listener(static_cast<core::Listener*>(listener)); });
}

LIKWID_AUTO_EXPORT int likwid_auto_set_global_listener(likwid_auto_listener* listener) {
    return set_on(whole_process, listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_unset_global_listener(likwid_auto_listener* listener) {
    return unset_on(whole_process, listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_set_thread_listener(int thread, likwid_auto_listener* listener) {
    return set_on(one_thread(thread), listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_unset_thread_listener(int thread, likwid_auto_listener* listener) {
    return unset_on(one_thread(thread), listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_set_all_threads_listener(likwid_auto_listener* listener) {
    return set_on(all_threads, listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_unset_all_threads_listener(likwid_auto_listener* listener) {
    return unset_on(all_threads, listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_set_region_listener(const char* name, likwid_auto_listener* listener) {
    return set_on(one_region(name), listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_unset_region_listener(const char* name, likwid_auto_listener* listener) {
    return unset_on(one_region(name), listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_set_region_id_listener(int id, likwid_auto_listener* listener) {
    return set_on(one_region(id), listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_unset_region_id_listener(int id, likwid_auto_listener* listener) {
    return unset_on(one_region(id), listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_set_all_regions_listener(likwid_auto_listener* listener) {
    return set_on(all_regions, listener);
}
LIKWID_AUTO_EXPORT int likwid_auto_unset_all_regions_listener(likwid_auto_listener* listener) {
    return unset_on(all_regions, listener);
}

LIKWID_AUTO_EXPORT int likwid_auto_thread_number() {
    int number = LIKWID_AUTO_ERROR_UNAVAILABLE;
    core::with_thread([&](core::Thread& thread) {
        if (thread.row_set != nullptr || core::choose_row_set(thread, 0))
            number = static_cast<int>(thread.row_set->number);
    });
    return number;
}

LIKWID_AUTO_EXPORT int likwid_auto_sample_get_int32(const likwid_auto_sample* sample, int counter, int32_t* value) {
    return get_value(sample, counter, LIKWID_AUTO_TYPE_INT32, value);
}
LIKWID_AUTO_EXPORT int likwid_auto_sample_get_int64(const likwid_auto_sample* sample, int counter, int64_t* value) {
    return get_value(sample, counter, LIKWID_AUTO_TYPE_INT64, value);
}
LIKWID_AUTO_EXPORT int likwid_auto_sample_get_float(const likwid_auto_sample* sample, int counter, float* value) {
    return get_value(sample, counter, LIKWID_AUTO_TYPE_FLOAT, value);
}
LIKWID_AUTO_EXPORT int likwid_auto_sample_get_double(const likwid_auto_sample* sample, int counter, double* value) {
    return get_value(sample, counter, LIKWID_AUTO_TYPE_DOUBLE, value);
}
LIKWID_AUTO_EXPORT int likwid_auto_sample_get_coverage(const likwid_auto_sample* sample, int counter, double* value) {
    return get_value(sample, counter, core::Sample::any_type, value, &core::EventValue::coverage);
}

LIKWID_AUTO_EXPORT int likwid_auto_sample_region_id(const likwid_auto_sample* sample) {
    return sample == nullptr ? LIKWID_AUTO_ERROR_ARGUMENT : static_cast<int>(sample_of(sample).site().number);
}
LIKWID_AUTO_EXPORT int likwid_auto_sample_region_kind(const likwid_auto_sample* sample) {
    return sample == nullptr ? LIKWID_AUTO_ERROR_ARGUMENT : static_cast<int>(sample_of(sample).site().kind);
}
LIKWID_AUTO_EXPORT const char* likwid_auto_sample_region_name(const likwid_auto_sample* sample) {
    return sample == nullptr ? nullptr : sample_of(sample).region_name();
}
LIKWID_AUTO_EXPORT int likwid_auto_sample_thread(const likwid_auto_sample* sample) {
    return sample == nullptr ? LIKWID_AUTO_ERROR_ARGUMENT : static_cast<int>(sample_of(sample).thread());
}

LIKWID_AUTO_EXPORT int likwid_auto_collection_stop() { return core::stop_collection(); }
LIKWID_AUTO_EXPORT int likwid_auto_collection_start() { return core::start_collection(); }

}  // extern "C"

}  // namespace likwid_auto::preload
