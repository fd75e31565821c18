#include "core/listeners/sample.h"

#include <functional>
#include <numeric>

namespace likwid_auto::core {
namespace {

struct Members {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
};

template <typename Integer>
double real(Integer value) noexcept {
    return static_cast<double>(static_cast<std::int64_t>(value));  // Signed, since that is one instruction.
}

double share_of(double part, double whole) noexcept { return whole == 0 ? NAN : std::min(part / whole, 1.0); }

/// The members' ticks in each category, summed. NaN stands for unknown, here and throughout this file.
PerCategory<double> times_of(const EndedCall& call, Members members) noexcept {
    PerCategory<double> times{};
    for (std::uint32_t member = members.first; member < members.end; ++member) {
        const ThreadPart* part = call.team == nullptr ? nullptr : call.part(member);
        if (part == nullptr) {
            times.fill(NAN);
            if (call.team == nullptr) times[Category::work] = real(call.duration);
            break;
        }
        times.add(by_category(member_times(part->totals, {.calls = 1, .duration = call.duration}, call.team_size, 1)));
    }
    return times;
}

double total_wait(const PerCategory<double>& times) noexcept {
    return std::accumulate(times.begin() + 1, times.end(), 0.0);
}

/// With less detail, the governor may have skipped the call or weighted its counts.
const ThreadPart* counted_part(const EndedCall& call, std::uint32_t member) noexcept {
    return call.subscription.detail == Detail::events ? call.part(member) : nullptr;
}

bool counts_in_group(const EventCounter& event, std::uint8_t group) noexcept {
    return (event.groups >> group & 1) != 0;
}

EventValue event_of_members(const EndedCall& call, const EventCounter& event, Members members) noexcept {
    const bool has_counter = event.source == Source::thread_counter && counts_in_group(event, call.group);
    EventValue sum{0};
    for (std::uint32_t member = members.first; member < members.end; ++member) {
        const ThreadPart* part = counted_part(call, member);
        if (part == nullptr) return {};
        sum.add(thread_value(event.source, part->totals,
                             has_counter ? &part->counters[event.places[call.group]] : nullptr));
    }
    return sum;
}

EventValue event_of_call(const Dispatcher& dispatcher, const EventCounter& event) noexcept {
    const EndedCall& call = *dispatcher.call;
    if (event.source != Source::socket_counter) return event_of_members(call, event, {0, call.team_size});
    if (!counts_in_group(event, call.group)) return {};
    return socket_value(dispatcher.process->plan, call.group, event.places[call.group], all_sockets, call.sockets,
                        {.calls = 1});
}

/// The tick's length is measured over the process's life, so it is worth measuring again each time that has doubled.
double seconds_per_tick(Dispatcher& dispatcher) noexcept {
    const std::uint64_t now = dispatcher.call->start + dispatcher.call->duration;
    if (now >= dispatcher.recalibrate_at) [[unlikely]] {
        const ClockAnchor& anchor = dispatcher.process->anchor;
        dispatcher.seconds_per_tick = anchor.ns_per_tick() * 1e-9;
        dispatcher.recalibrate_at = now + elapsed(anchor.ticks, now);
    }
    return dispatcher.seconds_per_tick;
}

/// For the thread and region scopes.
double quantity_of_call(Dispatcher& dispatcher, const Counter& counter, Members members,
                        const CallTotals& totals) noexcept {
    const EndedCall& call = *dispatcher.call;
    const double second = seconds_per_tick(dispatcher);
    switch (counter.quantity) {
        case Quantity::calls: return totals.calls == 0 ? NAN : real(totals.calls);
        case Quantity::total_time: return totals.calls == 0 ? NAN : real(totals.ticks) * second;
        case Quantity::time: return real(call.duration) * second;
        case Quantity::team_size: return call.team_size;
        case Quantity::cpu: {
            const ThreadPart* part = counted_part(call, members.first);
            return part == nullptr || part->cpu < 0 ? NAN : real(part->cpu);
        }
        default: break;
    }
    const PerCategory<double> times = times_of(call, members);
    switch (counter.quantity) {
        case Quantity::category_time: return times[counter.category] * second;
        case Quantity::wait_time: return total_wait(times) * second;
        case Quantity::imbalance_time: return times[Category::imbalance] / call.team_size * second;
        case Quantity::imbalance: return share_of(times[Category::imbalance], real(call.duration) * call.team_size);
        default: return NAN;
    }
}

template <typename Part>
double over_threads(const Dispatcher& own, Part&& part) noexcept {
    double sum = 0;
    for (const Dispatcher* each = own.listeners->dispatchers; each != nullptr; each = each->next)
        sum += static_cast<double>(std::invoke(part, each->sums).get());
    return sum;
}

double global_quantity(Dispatcher& own, Quantity quantity) noexcept {
    const double second = seconds_per_tick(own);
    switch (quantity) {
        case Quantity::calls: return over_threads(own, &GlobalSums::calls);
        case Quantity::marker_calls: return over_threads(own, &GlobalSums::marker_calls);
        case Quantity::elapsed_time: return real(elapsed(startup().ns, clock_ns())) * 1e-9;
        case Quantity::time: return over_threads(own, &GlobalSums::ticks) * second;
        case Quantity::category_time: return over_threads(own, &GlobalSums::work) * second;
        case Quantity::wait_time: return over_threads(own, &GlobalSums::wait) * second;
        case Quantity::imbalance_time: return over_threads(own, &GlobalSums::imbalance) * second;
        case Quantity::imbalance:
            return share_of(over_threads(own, &GlobalSums::imbalance), over_threads(own, &GlobalSums::ticks));
        default: return NAN;
    }
}

/// Where only some calls counted the event, as when groups take turns, it is scaled up by time.
EventValue global_event(const Dispatcher& own, const EventCounter& event) noexcept {
    const auto sum = [&](SharedSum<double> EventSum::*field) {
        return over_threads(
            own, [&](const GlobalSums& sums) -> auto& { return sums.events[event.index].*field; });
    };
    const double all_ticks = over_threads(own, &GlobalSums::ticks);
    const double counted = share_of(sum(&EventSum::ticks), all_ticks);
    if (counted == 0) return {};
    return {sum(&EventSum::value) / counted, share_of(sum(&EventSum::covered_ticks), all_ticks)};
}

EventValue value_in(const Sample& sample, const Counter& counter) noexcept {
    Dispatcher& dispatcher = *sample.dispatcher;
    const WatchedRegion& region = dispatcher.region();
    const auto* event = counter.quantity == Quantity::event ? static_cast<const EventCounter*>(&counter) : nullptr;
    switch (sample.subscriber->scope) {
        case LIKWID_AUTO_SCOPE_GLOBAL:
            if (event != nullptr) return global_event(dispatcher, *event);
            return {global_quantity(dispatcher, counter.quantity)};
        case LIKWID_AUTO_SCOPE_THREAD: {
            const Members one{sample.member, sample.member + 1};
            if (event != nullptr) return event_of_members(*dispatcher.call, *event, one);
            const std::span members = region.member_totals.all();
            const CallTotals totals = sample.member < members.size() ? members[sample.member] : CallTotals{};
            return {quantity_of_call(dispatcher, counter, one, totals)};
        }
        default:
            if (event != nullptr) return event_of_call(dispatcher, *event);
            return {quantity_of_call(dispatcher, counter, {0, dispatcher.call->team_size}, region.totals)};
    }
}

}  // namespace

void add_to_global_sums(Dispatcher& dispatcher) noexcept {
    const EndedCall& call = *dispatcher.call;
    GlobalSums& sums = dispatcher.sums;
    if (call.context->site->kind == RegionKind::marker) sums.marker_calls.add(1);
    if (call.team == nullptr) return;
    sums.calls.add(1);
    if (call.context->in_team) return;  // The call around it has its times and counts.

    const double duration = real(call.duration);
    if (dispatcher.region().subscribers.detail == Detail::events) {
        for (const EventCounter& event : dispatcher.listeners->counters().events()) {
            const EventValue counted = event_of_call(dispatcher, event);
            if (std::isnan(counted.value)) continue;
            EventSum& sum = sums.events[event.index];
            sum.value.add(counted.value);
            sum.ticks.add(duration);
            sum.covered_ticks.add(duration * counted.coverage);
        }
    }
    sums.ticks.add(duration);
    const PerCategory<double> times = times_of(call, {0, call.team_size});
    sums.work.add(times[Category::work]);
    sums.wait.add(total_wait(times));
    sums.imbalance.add(times[Category::imbalance] / call.team_size);
}

int Sample::read(int counter, int type, EventValue& value) const noexcept {
    const Counter* found = dispatcher->listeners->counters().find(counter);
    if (found == nullptr || counter / ids_per_scope != subscriber->scope) return LIKWID_AUTO_ERROR_ARGUMENT;
    if (type != any_type && type != found->type) return LIKWID_AUTO_ERROR_TYPE;
    if (!subscriber->enabled[static_cast<std::size_t>(counter % ids_per_scope)]) return LIKWID_AUTO_ERROR_DISABLED;
    value = value_in(*this, *found);
    return std::isnan(value.value) ? LIKWID_AUTO_ERROR_NOT_MEASURED : 0;
}

const char* Sample::region_name() const noexcept {
    WatchedRegion& region = dispatcher->region();
    // A callback that has forked holds a sample of its parent's, whose record is out of reach.
    if (region.names == nullptr && dispatcher->process == running_process())
        bookkeep([&] { region.names = dispatcher->listeners->names_of(*region.site); });
    return region.names == nullptr ? nullptr : region.names->name.data();
}

}  // namespace likwid_auto::core
