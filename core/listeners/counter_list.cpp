#include "core/listeners/counter_list.h"

#include <strings.h>

namespace likwid_auto::core {
namespace {

constexpr likwid_auto_type as_int32 = LIKWID_AUTO_TYPE_INT32;
constexpr likwid_auto_type as_int64 = LIKWID_AUTO_TYPE_INT64;
constexpr likwid_auto_type as_float = LIKWID_AUTO_TYPE_FLOAT;
constexpr likwid_auto_type as_double = LIKWID_AUTO_TYPE_DOUBLE;

// Every global counter asks for Detail::team, so that the totals cover the same calls whichever of them is enabled.
constexpr Counter global_counters[] = {
    {"calls", as_int64, Quantity::calls, Detail::team, "Calls of parallel regions so far"},
    {"marker_calls", as_int64, Quantity::marker_calls, Detail::team, "Calls of markers so far, on all threads"},
    {"elapsed_time", as_double, Quantity::elapsed_time, Detail::team, "Seconds since the process started"},
    {"time", as_double, Quantity::time, Detail::team, "Seconds in outermost parallel regions so far"},
    {"work_time", as_double, Quantity::category_time, Detail::team, "Seconds that their threads worked, summed"},
    {"wait_time", as_double, Quantity::wait_time, Detail::team, "Seconds that their threads waited, summed"},
    {"imbalance_time", as_double, Quantity::imbalance_time, Detail::team, "Seconds that perfect balance would save"},
    {"imbalance", as_float, Quantity::imbalance, Detail::team, "imbalance_time over time, from 0 to 1"},
};

constexpr Counter per_thread_counters[] = {
    {"calls", as_int64, Quantity::calls, Detail::team, "This thread's calls of the region so far"},
    {"time", as_double, Quantity::time, Detail::team, "Seconds that this call took"},
    {"total_time", as_double, Quantity::total_time, Detail::team, "Seconds that its calls have taken so far"},
    {"team_size", as_int32, Quantity::team_size, Detail::team, "Threads in this call"},
    {"work_time", as_double, Quantity::category_time, Detail::team, "Seconds that the thread worked in this call"},
    {"wait_time", as_double, Quantity::wait_time, Detail::team, "barrier_time plus lock_time"},
    {"barrier_time", as_double, Quantity::category_time, Detail::team, "Seconds in barriers, the closing one too",
     Category::imbalance},
    {"lock_time", as_double, Quantity::category_time, Detail::team, "Seconds waiting for locks and critical sections",
     Category::lock},
    {"cpu", as_int32, Quantity::cpu, Detail::events, "The CPU on which the thread ended its part"},
};

constexpr Counter region_counters[] = {
    {"calls", as_int64, Quantity::calls, Detail::call, "Calls of the region by this thread so far"},
    {"time", as_double, Quantity::time, Detail::call, "Seconds that this call took"},
    {"total_time", as_double, Quantity::total_time, Detail::call, "Seconds that those calls have taken"},
    {"team_size", as_int32, Quantity::team_size, Detail::call, "Threads in this call"},
    {"work_time", as_double, Quantity::category_time, Detail::team, "Seconds that they worked, summed"},
    {"wait_time", as_double, Quantity::wait_time, Detail::team, "barrier_time plus lock_time"},
    {"barrier_time", as_double, Quantity::category_time, Detail::team, "Seconds in barriers, summed",
     Category::imbalance},
    {"lock_time", as_double, Quantity::category_time, Detail::team, "Seconds waiting for locks, summed",
     Category::lock},
    {"imbalance_time", as_double, Quantity::imbalance_time, Detail::team, "Seconds that perfect balance would save"},
    {"imbalance", as_float, Quantity::imbalance, Detail::team, "imbalance_time over time, from 0 to 1"},
};

constexpr std::span<const Counter> fixed_counters[scope_count] = {global_counters, per_thread_counters,
                                                                  region_counters};

void place_event(EventCounter& event, Source source, std::size_t group, std::size_t place) noexcept {
    if (event.source == Source::unavailable) event.source = source;
    if (source != event.source || source == Source::unavailable || (event.groups >> group & 1) != 0) return;
    event.groups |= static_cast<std::uint16_t>(1U << group);
    event.places[group] = static_cast<std::uint16_t>(place);
}

}  // namespace

EventCounter* CounterList::find_or_add(EventNames names) noexcept {
    for (EventCounter& event : events_) {
        if (event.name == names.name) return &event;
    }
    const Counter counter{lasting_copy(names.name).data(), as_int64, Quantity::event, Detail::events,
                          lasting_copy(names.help).data()};
    if (counter.name == nullptr || counter.help == nullptr) return nullptr;
    events_ = {events_.data(), events_.size() + 1};
    return &(events_.back() = {counter, events_.size() - 1});
}

bool CounterList::fill(Process& process, NameCache& names) noexcept {
    const Plan& plan = process.plan;
    std::size_t most = 1;
    for (std::size_t group = 0; group < plan.group_count; ++group) most += plan.groups[group].event_count;
    events_ = {create<EventCounter>(most), std::size_t{0}};
    if (events_.data() == nullptr) return false;
    for (std::size_t group = 0; group < plan.group_count; ++group) {
        std::size_t next_counter = 0;
        for (std::size_t i = 0; i < plan.groups[group].event_count; ++i) {
            const Source source = plan.groups[group].sources[i];
            const std::size_t place = source == Source::thread_counter ? next_counter++ : i;
            const EventNames event_names = names.of_event(process, group, i);
            if (event_names.name.empty() || events_.size() == max_event_counters) continue;
            EventCounter* event = find_or_add(event_names);
            if (event == nullptr) return false;
            place_event(*event, source, group, place);
            if (event->source == Source::socket_counter) event->type = as_double;  // Joules, say.
        }
    }
    return true;
}

int CounterList::count(int scope) const noexcept {
    if (!is_scope(scope)) return LIKWID_AUTO_ERROR_ARGUMENT;
    return static_cast<int>(fixed_counters[scope].size() + events_.size());
}

const Counter* CounterList::find(int id) const noexcept {
    if (id < 0 || id >= scope_count * ids_per_scope) return nullptr;
    const std::span fixed = fixed_counters[id / ids_per_scope];
    const auto place = static_cast<std::size_t>(id % ids_per_scope);
    if (place < fixed.size()) return &fixed[place];
    return place - fixed.size() < events_.size() ? &events_[place - fixed.size()] : nullptr;
}

int CounterList::nth(int scope, int place) const noexcept {
    return place >= 0 && place < count(scope) ? scope * ids_per_scope + place : LIKWID_AUTO_ERROR_ARGUMENT;
}

int CounterList::named(int scope, const char* name) const noexcept {
    int similar = LIKWID_AUTO_ERROR_ARGUMENT;
    for (int place = 0; name != nullptr && place < count(scope); ++place) {
        const int id = nth(scope, place);
        if (std::strcmp(find(id)->name, name) == 0) return id;
        if (similar < 0 && strcasecmp(find(id)->name, name) == 0) similar = id;
    }
    return similar;
}

Detail CounterList::needs(int scope, const CounterBits& enabled) const noexcept {
    Detail most = fixed_counters[scope].front().needs;
    for (int place = 0; place < count(scope); ++place) {
        if (enabled[static_cast<std::size_t>(place)]) most = std::max(most, find(nth(scope, place))->needs);
    }
    return most;
}

}  // namespace likwid_auto::core
