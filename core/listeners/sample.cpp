#include "core/listeners/sample.h"

namespace likwid_auto::core {
namespace {

struct Members {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
};

/// In ticks, summed over threads. NaN stands for unknown, here and throughout this file.
struct TeamTimes {
    double work = 0;
    double barrier = 0;
    double lock = 0;
};

template <typename Integer>
double real(Integer value) noexcept {
    return static_cast<double>(static_cast<std::int64_t>(value));  // Signed, since that is one instruction.
}

double share_of(double part, double whole) noexcept { return whole == 0 ? NAN : std::min(part / whole, 1.0); }

TeamTimes times_of(const Audience& audience, Members members) noexcept {
    const EndedCall& call = audience.call;
    if (call.team == nullptr) return {real(call.duration), NAN, NAN};  // Nothing tells a marker's waits from its work.
    TeamTimes times;
    for (std::uint32_t member = members.first; member < members.end; ++member) {
        const Share* share = audience.share(member);
        if (share == nullptr) return {NAN, NAN, NAN};
        times.work += real(share->work);
        times.barrier += real(elapsed(share->busy, call.duration));
        times.lock += real(share->lock);
    }
    return times;
}

bool counts_in_group(const LiveEvent& event, std::uint8_t group) noexcept { return (event.groups >> group & 1) != 0; }

EventValue event_in_share(const LiveEvent& event, const Share& share, std::uint8_t group) noexcept {
    const auto os_count = [&](std::uint64_t count) { return EventValue{share.has_os_counts ? real(count) : NAN}; };
    switch (event.source) {
        case Source::zero: return {0};
        case Source::task_clock: return os_count(share.cpu_ns);
        case Source::page_faults: return os_count(share.page_faults);
        case Source::context_switches: return os_count(share.context_switches);
        case Source::thread_counter:
            if (!share.has_counters || !counts_in_group(event, group)) return {};
            return counter_value(share.counters[event.places[group]], 1, 0);
        case Source::socket_counter:
        case Source::unavailable: break;
    }
    return {};
}

void add_part(EventValue& sum, EventValue part, double scale = 1) noexcept {
    sum = {sum.value + part.value * scale, std::min(sum.coverage, part.coverage)};
}

EventValue event_of_members(const Audience& audience, const LiveEvent& event, Members members) noexcept {
    EventValue sum{0};
    for (std::uint32_t member = members.first; member < members.end; ++member) {
        const Share* share = audience.share(member);
        add_part(sum, share == nullptr ? EventValue{} : event_in_share(event, *share, audience.call.group));
    }
    return sum;
}

EventValue event_of_sockets(const Audience& audience, const LiveEvent& event) noexcept {
    const EndedCall& call = audience.call;
    if (call.sockets.empty() || !counts_in_group(event, call.group)) return {};
    const Plan& plan = audience.process->plan;
    EventValue sum{0};
    std::size_t next = 0;
    for (const SocketCounter& counter : std::span(plan.socket_counters.data(), plan.socket_counter_count)) {
        if (counter.group != call.group) continue;
        const CounterTotals& counted = call.sockets[next++];
        if (counter.event == event.places[call.group]) add_part(sum, counter_value(counted, 1, 0), counter.scale);
    }
    return sum;
}

EventValue event_of_call(const Audience& audience, const LiveEvent& event) noexcept {
    if (event.source == Source::socket_counter) return event_of_sockets(audience, event);
    return event_of_members(audience, event, {0, audience.call.team_size});
}

/// The tick's length is measured over the process's life, so it is worth measuring again each time that has doubled.
double seconds_per_tick(Audience& audience) noexcept {
    const std::uint64_t now = audience.call.start + audience.call.duration;
    if (now >= audience.recalibrate_at) [[unlikely]] {
        const ClockAnchor& anchor = audience.process->anchor;
        audience.seconds_per_tick = anchor.ns_per_tick() * 1e-9;
        audience.recalibrate_at = now + elapsed(anchor.ticks, now);
    }
    return audience.seconds_per_tick;
}

/// For the thread and region scopes.
double quantity_of_call(Audience& audience, Quantity quantity, Members members, const Tally& tally) noexcept {
    const EndedCall& call = audience.call;
    const double second = seconds_per_tick(audience);
    switch (quantity) {
        case Quantity::calls: return tally.calls == 0 ? NAN : real(tally.calls);
        case Quantity::total_time: return tally.calls == 0 ? NAN : real(tally.ticks) * second;
        case Quantity::time: return real(call.duration) * second;
        case Quantity::team_size: return call.team_size;
        case Quantity::cpu: {
            const Share* share = audience.share(members.first);
            return share == nullptr || share->cpu < 0 ? NAN : real(share->cpu);
        }
        default: break;
    }
    const TeamTimes times = times_of(audience, members);
    switch (quantity) {
        case Quantity::work_time: return times.work * second;
        case Quantity::wait_time: return (times.barrier + times.lock) * second;
        case Quantity::barrier_time: return times.barrier * second;
        case Quantity::lock_time: return times.lock * second;
        case Quantity::imbalance_time: return times.barrier / call.team_size * second;
        case Quantity::imbalance: return share_of(times.barrier, real(call.duration) * call.team_size);
        default: return NAN;
    }
}

template <typename Part>
double over_threads(const Audience& own, Part&& part) noexcept {
    double sum = 0;
    for (const Audience* each = own.listeners->audiences; each != nullptr; each = each->next)
        sum += static_cast<double>(part(each->sums).get());
    return sum;
}

template <typename T>
double global_sum(const Audience& own, SharedSum<T> GlobalSums::*field) noexcept {
    return over_threads(
        own, [&](const GlobalSums& sums) -> auto& { return sums.*field; });
}

double global_quantity(Audience& own, Quantity quantity) noexcept {
    const double second = seconds_per_tick(own);
    switch (quantity) {
        case Quantity::calls: return global_sum(own, &GlobalSums::calls);
        case Quantity::marker_calls: return global_sum(own, &GlobalSums::marker_calls);
        case Quantity::elapsed_time: return real(elapsed(startup().ns, clock_ns())) * 1e-9;
        case Quantity::time: return global_sum(own, &GlobalSums::ticks) * second;
        case Quantity::work_time: return global_sum(own, &GlobalSums::work) * second;
        case Quantity::wait_time: return global_sum(own, &GlobalSums::wait) * second;
        case Quantity::imbalance_time: return global_sum(own, &GlobalSums::imbalance) * second;
        case Quantity::imbalance:
            return share_of(global_sum(own, &GlobalSums::imbalance), global_sum(own, &GlobalSums::ticks));
        default: return NAN;
    }
}

/// Where only some calls counted the event, as when groups take turns, it is scaled up by time.
EventValue global_event(const Audience& own, const LiveEvent& event) noexcept {
    const auto sum = [&](SharedSum<double> EventSum::*field) {
        return over_threads(
            own, [&](const GlobalSums& sums) -> auto& { return sums.events[event.index].*field; });
    };
    const double all_ticks = global_sum(own, &GlobalSums::ticks);
    const double counted = share_of(sum(&EventSum::ticks), all_ticks);
    if (counted == 0) return {};
    return {sum(&EventSum::value) / counted, share_of(sum(&EventSum::covered_ticks), all_ticks)};
}

EventValue value_in(const Sample& sample, const Counter& counter) noexcept {
    Audience& audience = *sample.audience;
    const Hearing& hearing = *audience.call.hearing;
    const auto* event = counter.quantity == Quantity::event ? static_cast<const LiveEvent*>(&counter) : nullptr;
    switch (sample.subscriber->scope) {
        case LIKWID_AUTO_SCOPE_GLOBAL:
            if (event != nullptr) return global_event(audience, *event);
            return {global_quantity(audience, counter.quantity)};
        case LIKWID_AUTO_SCOPE_THREAD: {
            const Members one{sample.member, sample.member + 1};
            if (event != nullptr) return event_of_members(audience, *event, one);
            const std::span tallies = hearing.member_tallies.all();
            const Tally tally = sample.member < tallies.size() ? tallies[sample.member] : Tally{};
            return {quantity_of_call(audience, counter.quantity, one, tally)};
        }
        default:
            if (event != nullptr) return event_of_call(audience, *event);
            return {quantity_of_call(audience, counter.quantity, {0, audience.call.team_size}, hearing.tally)};
    }
}

}  // namespace

void add_to_global_sums(Audience& audience) noexcept {
    const EndedCall& call = audience.call;
    GlobalSums& sums = audience.sums;
    if (call.hearing->site->kind == SiteKind::marker) sums.marker_calls.add(1);
    if (call.team == nullptr) return;
    sums.calls.add(1);
    if (call.nested) return;  // The call around it has its times and counts.

    const double duration = real(call.duration);
    if (call.hearing->subscribers.interest == Interest::events) {
        for (const LiveEvent& event : audience.listeners->catalogue().events()) {
            const EventValue counted = event_of_call(audience, event);
            if (std::isnan(counted.value)) continue;
            EventSum& sum = sums.events[event.index];
            sum.value.add(counted.value);
            sum.ticks.add(duration);
            sum.covered_ticks.add(duration * counted.coverage);
        }
    }
    sums.ticks.add(duration);
    const TeamTimes times = times_of(audience, {0, call.team_size});
    sums.work.add(times.work);
    sums.wait.add(times.barrier + times.lock);
    sums.imbalance.add(times.barrier / call.team_size);
}

int Sample::read(int counter, int type, EventValue& value) const noexcept {
    const Counter* found = audience->listeners->catalogue().find(counter);
    if (found == nullptr || counter / ids_per_scope != subscriber->scope) return LIKWID_AUTO_ERROR_ARGUMENT;
    if (type != any_type && type != found->type) return LIKWID_AUTO_ERROR_TYPE;
    if (!subscriber->enabled[static_cast<std::size_t>(counter % ids_per_scope)]) return LIKWID_AUTO_ERROR_DISABLED;
    value = value_in(*this, *found);
    return std::isnan(value.value) ? LIKWID_AUTO_ERROR_NOT_MEASURED : 0;
}

const char* Sample::region_name() const noexcept {
    Hearing& hearing = *audience->call.hearing;
    // A callback that has forked holds a sample of its parent's, whose record is out of reach.
    if (hearing.names == nullptr && audience->process == running_process())
        bookkeep([&] { hearing.names = audience->listeners->names_of(*hearing.site); });
    return hearing.names == nullptr ? nullptr : hearing.names->name.data();
}

}  // namespace likwid_auto::core
