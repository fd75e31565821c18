// How the listeners consume an ended call: they bring their totals up to date, and run each callback that wants it.
#include "core/listeners/sample.h"

namespace likwid_auto::core {
namespace {

[[gnu::noinline]] Dispatcher* add_dispatcher(Listeners& listeners, Thread& thread) noexcept {
    const std::size_t event_count = listeners.counters().events().size();
    auto* dispatcher = create<Dispatcher>();
    auto* event_sums = create<EventSum>(event_count + 1);
    if (dispatcher == nullptr || event_sums == nullptr) return nullptr;
    new (dispatcher) Dispatcher{thread.process, &listeners, thread.ended_call, listeners.dispatchers};
    dispatcher->sums.events = {event_sums, event_count};
    while (!listeners.dispatchers.compare_exchange_weak(dispatcher->next, dispatcher)) {
    }
    thread.ended_call->consumer_state = dispatcher;
    return dispatcher;
}

[[gnu::noinline]] WatchedRegion* look_up_region(Dispatcher& dispatcher, const Site& site, const Life& life) noexcept {
    WatchedRegion* region = dispatcher.regions.find({site.number});
    if (region == nullptr) region = dispatcher.regions.insert({site.number}, create<WatchedRegion>());
    if (region == nullptr) return nullptr;
    region->site = &site;
    if (std::exchange(region->life_start, life.start) != life.start) {
        region->totals = {};
        std::ranges::fill(region->member_totals.all(), CallTotals{});
    }
    return dispatcher.last_region = region;
}

void add_to_totals(WatchedRegion& region, const EndedCall& call) noexcept {
    const auto add = [&](CallTotals& totals) { totals = {totals.calls + 1, totals.ticks + call.duration}; };
    if (region.subscribers.has_scope(LIKWID_AUTO_SCOPE_REGION)) add(region.totals);
    if (!region.subscribers.has_scope(LIKWID_AUTO_SCOPE_THREAD)) return;
    if (region.member_totals.all().size() < call.team_size) [[unlikely]]
        bookkeep([&] { (void)region.member_totals.reserve(call.team_size); });
    if (region.member_totals.all().size() >= call.team_size)
        std::ranges::for_each(region.member_totals.all().first(call.team_size), add);
}

void lower_flag(CallbackFlag& flag) noexcept {
    flag.returns.store(flag.returns.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    flag.running.store(nullptr, std::memory_order_release);
}

/// Which callback is next, so that the dispatch can go on from there after the listeners have changed.
struct Progress {
    std::uint64_t serial = 0;
    std::uint32_t member = 0;  // The next one, for the subscriber with that serial.
};

enum class Outcome : std::uint8_t { done, listeners_changed, forked };

Outcome notify(Dispatcher& dispatcher, const Subscriber& subscriber, Progress& progress) noexcept {
    const EndedCall& call = *dispatcher.call;
    if (subscriber.serial != progress.serial) progress = {subscriber.serial, 0};
    std::uint32_t end = subscriber.scope == LIKWID_AUTO_SCOPE_THREAD ? call.team_size : 1;
    if (subscriber.thread != Target::all) {
        const auto wanted = static_cast<std::uint32_t>(subscriber.thread);
        if (call.team == nullptr && wanted != call.thread) return Outcome::done;
        if (call.team != nullptr) progress.member = std::max(progress.member, wanted);
        end = std::min(end, wanted + 1);
    }
    for (; progress.member < end; ++progress.member) {
        dispatcher.flag.running.exchange(subscriber.listener);
        if (dispatcher.listeners->generation() != dispatcher.region().subscribers.generation) [[unlikely]] {
            lower_flag(dispatcher.flag);
            return Outcome::listeners_changed;
        }
        const Sample sample{{}, &dispatcher, &subscriber, progress.member};
        subscriber.callback(subscriber.listener, &sample, subscriber.user);
        lower_flag(dispatcher.flag);
        if (dispatcher.process != running_process()) [[unlikely]]
            return Outcome::forked;
    }
    return Outcome::done;
}

/// Listeners that were set after the subscription do not get the call.
Outcome notify_all(Dispatcher& dispatcher, Progress& progress) noexcept {
    for (const Subscriber& subscriber : dispatcher.region().subscribers.list) {
        if (subscriber.serial < progress.serial || subscriber.serial >= dispatcher.call->subscription.generation)
            continue;
        if (const Outcome outcome = notify(dispatcher, subscriber, progress); outcome != Outcome::done) return outcome;
    }
    return Outcome::done;
}

}  // namespace

Subscription Listeners::subscribe(Thread& thread, const Site& site) noexcept {
    auto* dispatcher = static_cast<Dispatcher*>(thread.ended_call->consumer_state);
    if (dispatcher == nullptr && (dispatcher = add_dispatcher(*this, thread)) == nullptr) return {};
    WatchedRegion* region = dispatcher->last_region;
    if (region == nullptr || region->site != &site || region->life_start != thread.life.start)
        region = look_up_region(*dispatcher, site, thread.life);
    if (region == nullptr) return {};
    if (region->subscribers.generation != generation()) [[unlikely]]
        update(region->subscribers, site);
    return {region->subscribers.detail, region, region->subscribers.generation};
}

void Listeners::consume(const EndedCall& call) noexcept {
    Dispatcher& dispatcher = *static_cast<Dispatcher*>(call.consumer_state);
    WatchedRegion& region = dispatcher.region();
    add_to_totals(region, call);
    const auto first_global = std::ranges::find(region.subscribers.list, LIKWID_AUTO_SCOPE_GLOBAL, &Subscriber::scope);
    if (first_global != region.subscribers.list.end() && first_global->serial < call.subscription.generation)
        add_to_global_sums(dispatcher);
    for (Progress progress; notify_all(dispatcher, progress) == Outcome::listeners_changed;)
        bookkeep([&] { update(region.subscribers, *region.site); });
}

void Listeners::abandon(const EndedCall& call) noexcept {
    lower_flag(static_cast<Dispatcher*>(call.consumer_state)->flag);
}

}  // namespace likwid_auto::core
