#include "core/listeners/dispatch.h"

#include <mutex>

#include "core/listeners/sample.h"
#include "core/regions/life_record.h"
#include "core/regions/marker_tag.h"
#include "core/regions/team_member.h"

namespace likwid_auto::core {
namespace {

[[gnu::noinline]] Audience* add_audience(Thread& thread) noexcept {
    Listeners& listeners = *thread.process->listeners;
    const std::size_t event_count = listeners.catalogue().events().size();
    auto* audience = create<Audience>();
    auto* event_sums = create<EventSum>(event_count + 1);
    if (audience == nullptr || event_sums == nullptr) return nullptr;
    audience->process = thread.process;
    audience->listeners = &listeners;
    audience->sums.events = {event_sums, event_count};
    audience->next = listeners.audiences;
    while (!listeners.audiences.compare_exchange_weak(audience->next, audience)) {
    }
    return thread.audience = audience;
}

[[gnu::noinline]] Hearing* look_up_hearing(Thread& thread, const Site& site) noexcept {
    Audience& audience = *thread.audience;
    Hearing* hearing = audience.hearings.find({site.number});
    if (hearing == nullptr) hearing = audience.hearings.insert({site.number}, create<Hearing>());
    if (hearing == nullptr) return nullptr;
    hearing->site = &site;
    if (std::exchange(hearing->life_start, thread.life.start) != thread.life.start) {
        hearing->tally = {};
        std::ranges::fill(hearing->member_tallies.all(), Tally{});
    }
    return audience.last_hearing = hearing;
}

/// Null if nobody listens to this region, or the thread is in a callback.
Hearing* hearing_of(Thread& thread, const Site& site) noexcept {
    Audience* audience = thread.audience != nullptr ? thread.audience : add_audience(thread);
    if (audience == nullptr || audience->telling) return nullptr;
    Hearing* hearing = audience->last_hearing;
    if (hearing == nullptr || hearing->site != &site) hearing = look_up_hearing(thread, site);
    if (hearing == nullptr) return nullptr;
    if (hearing->subscribers.generation != audience->listeners->generation()) [[unlikely]]
        audience->listeners->update(hearing->subscribers, site);
    return hearing->subscribers.list.empty() ? nullptr : hearing;
}

void begin_share(Share& share, std::uint64_t call_start, std::size_t counter_count) noexcept {
    share.work = share.lock = share.busy = share.cpu_ns = share.page_faults = share.context_switches = 0;
    share.call_start = call_start;
    share.has_os_counts = share.has_counters = true;
    std::fill_n(share.counters.begin(), counter_count, CounterTotals{});
}

/// Counts that stand for several calls, or for none, are of no use for this one.
void add_to_share(Share& share, const ThreadTotals& totals, std::span<const CounterTotals> counters, bool counted,
                  const ThreadRow& row) noexcept {
    share.work += totals.work;
    share.lock += totals.lock;
    share.busy += elapsed(totals.barrier, totals.span);
    share.cpu_ns += totals.cpu_ns;
    share.page_faults += totals.page_faults;
    share.context_switches += totals.context_switches;
    share.cpu = counted ? row.cpu.load(std::memory_order_relaxed) : std::int16_t{-1};
    share.has_counters = share.has_counters && counted;
    share.has_os_counts = share.has_os_counts && counted && totals.lost_calls == 0;
    for (std::size_t i = 0; i < counters.size(); ++i) share.counters[i].add(counters[i]);
}

void count_call(Tally& tally, const EndedCall& call) noexcept {
    ++tally.calls;
    tally.ticks += call.duration;
}

/// Completes `audience.call`. What it keeps is copied, since a callback's own markers reuse the meters.
Audience* finish_keeping(Audience& audience, const SocketMeter* sockets) noexcept {
    EndedCall& call = audience.call;
    Hearing& hearing = *call.hearing;
    if (sockets != nullptr && sockets->weight() == 1 && audience.socket_room.reserve(sockets->counts().size())) {
        std::ranges::copy(sockets->counts(), audience.socket_room.all().begin());
        call.sockets = audience.socket_room.all();
    }
    if (hearing.subscribers.has_scope(LIKWID_AUTO_SCOPE_REGION)) count_call(hearing.tally, call);
    if (hearing.subscribers.has_scope(LIKWID_AUTO_SCOPE_THREAD) && hearing.member_tallies.reserve(call.team_size)) {
        for (Tally& tally : hearing.member_tallies.all().first(call.team_size)) count_call(tally, call);
    }
    audience.telling = true;
    return &audience;
}

/// A call that is all one thread's, and that ended at `end`.
void keep_own_call(Thread& thread, Hearing& hearing, const ThreadTotals& totals,
                   std::span<const CounterTotals> counters, const ThreadRow& row, std::uint64_t end) noexcept {
    Audience& audience = *thread.audience;
    audience.call = {.hearing = &hearing,
                     .start = end - totals.work,
                     .duration = totals.work,
                     .thread = thread.ledger->number,
                     .group = row.key.group,
                     .heard_generation = hearing.subscribers.generation};
    if (hearing.subscribers.interest != Interest::events) return;
    begin_share(audience.own_share, audience.call.start, counters.size());
    add_to_share(audience.own_share, totals, counters, true, row);
}

/// Records the thread's life a little early, and takes what that added to its row.
Audience* keep_life(Thread& thread) noexcept {
    const Life& life = thread.life;
    Hearing* hearing = life.open_row == nullptr ? nullptr : hearing_of(thread, *life.scope.context->site);
    if (hearing == nullptr) return nullptr;
    const ThreadRow& row = *life.open_row;
    const std::size_t count = thread.instruments.counter_counts[0];
    const ThreadTotals before = row.totals();
    std::array<CounterTotals, max_thread_counters> counters;
    std::ranges::copy(row.counters(count), counters.begin());
    {
        const std::lock_guard lock(thread.process->threads_mutex);
        record_life(thread, true);
    }
    const ThreadTotals& after = row.totals();
    if (after.calls == before.calls) return nullptr;  // The process is exiting, and has recorded it.
    for (std::size_t i = 0; i < count; ++i) {
        const CounterTotals& now = row.counters(count)[i];
        counters[i] = {now.value - counters[i].value, now.total_ns - counters[i].total_ns,
                       now.missed_ns - counters[i].missed_ns, now.blind_ns - counters[i].blind_ns};
    }
    const ThreadTotals totals{.work = after.work - before.work,
                              .cpu_ns = after.cpu_ns - before.cpu_ns,
                              .page_faults = after.page_faults - before.page_faults,
                              .context_switches = after.context_switches - before.context_switches,
                              .lost_calls = after.lost_calls - before.lost_calls};
    keep_own_call(thread, *hearing, totals, {counters.data(), count}, row, life.start + totals.work);
    return finish_keeping(*thread.audience, nullptr);
}

void lower_flag(CallbackFlag& flag) noexcept {
    flag.returns.store(flag.returns.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    flag.running.store(nullptr, std::memory_order_release);
}

/// How far the telling has come, so that it can go on after the listeners have changed.
struct Progress {
    std::uint64_t serial = 0;
    std::uint32_t member = 0;  // The next one, for the subscriber with that serial.
};

enum class Telling : std::uint8_t { go_on, listeners_changed, forked };

Telling tell_subscriber(Audience& audience, const Subscriber& subscriber, Progress& progress) noexcept {
    const EndedCall& call = audience.call;
    if (subscriber.serial != progress.serial) progress = {subscriber.serial, 0};
    std::uint32_t end = subscriber.scope == LIKWID_AUTO_SCOPE_THREAD ? call.team_size : 1;
    if (subscriber.thread != Target::all) {
        const auto wanted = static_cast<std::uint32_t>(subscriber.thread);
        if (call.team == nullptr && wanted != call.thread) return Telling::go_on;
        if (call.team != nullptr) progress.member = std::max(progress.member, wanted);
        end = std::min(end, wanted + 1);
    }
    for (; progress.member < end; ++progress.member) {
        audience.flag.running.exchange(subscriber.listener);
        if (audience.listeners->generation() != call.hearing->subscribers.generation) [[unlikely]] {
            lower_flag(audience.flag);
            return Telling::listeners_changed;
        }
        const Sample sample{{}, &audience, &subscriber, progress.member};
        subscriber.callback(subscriber.listener, &sample, subscriber.user);
        lower_flag(audience.flag);
        if (audience.process != running_process()) [[unlikely]]
            return Telling::forked;
    }
    return Telling::go_on;
}

Telling tell_subscribers(Audience& audience, Progress& progress) noexcept {
    for (const Subscriber& subscriber : audience.call.hearing->subscribers.list) {
        if (subscriber.serial < progress.serial || subscriber.serial >= audience.call.heard_generation) continue;
        if (const Telling outcome = tell_subscriber(audience, subscriber, progress); outcome != Telling::go_on)
            return outcome;
    }
    return Telling::go_on;
}

}  // namespace

Share* TeamShares::find_or_add(std::uint32_t number) noexcept {
    if (Share* known = find(number)) return known;
    const auto block = static_cast<std::size_t>(std::bit_width(number + 1) - 1);
    if (block >= blocks_.size()) return nullptr;
    const std::lock_guard lock(running_process()->live_mutex);
    if (blocks_[block] == nullptr) blocks_[block] = create<Share>(std::size_t{1} << block);
    return find(number);
}

Interest interest_in_launch(Thread& thread, Launch& launch, const Site& site) noexcept {
    launch.hearing = hearing_of(thread, site);
    if (launch.hearing == nullptr) return Interest::none;
    launch.heard_generation = launch.hearing->subscribers.generation;
    return launch.hearing->subscribers.interest;
}

void expect_share(Launch& launch, std::uint32_t number) noexcept {
    if (const Share* share = launch.shares.find_or_add(number)) prefetch_for_writing(share);
}

void leave_share(Launch& launch, const Member& member, bool is_call) noexcept {
    Share* share = launch.shares.find(member.number);
    if (share == nullptr) return;
    const Meter& meter = member.meter;
    const bool counted = launch.interest == Interest::events;
    const auto counters = counted ? meter.counts() : std::span<const CounterTotals>();
    if (is_call) begin_share(*share, member.launch_start, counters.size());
    add_to_share(*share, meter.totals(), counters, counted, *member.slot->row);
}

void fetch_shares(const Launch& launch) noexcept {
    const std::uint32_t team_size = launch.primary == nullptr ? 0 : launch.primary->team_size;
    for (std::uint32_t number = 1; number < team_size; ++number) __builtin_prefetch(launch.shares.find(number));
}

Audience* keep_launch(Thread& thread, const Launch& launch, std::uint64_t duration) noexcept {
    if (launch.primary == nullptr) return nullptr;
    thread.audience->call = {.hearing = launch.hearing,
                             .start = launch.start,
                             .duration = duration,
                             .team = &launch.shares,
                             .team_size = launch.primary->team_size,
                             .thread = thread.ledger->number,
                             .group = launch.group,
                             .nested = launch.context->in_team,
                             .heard_generation = launch.heard_generation};
    return finish_keeping(*thread.audience, launch.sockets);
}

Audience* keep_marker(Thread& thread, const OpenMarker& marker) noexcept {
    Hearing* hearing = hearing_of(thread, *marker.tag->site);
    if (hearing == nullptr) return nullptr;
    const Meter& meter = marker.meter;
    keep_own_call(thread, *hearing, meter.totals(), meter.counts(), *marker.row, meter.mark());
    return finish_keeping(*thread.audience, marker.sockets);
}

void tell_listeners(Audience& audience) noexcept {
    const int application_errno = errno;
    const EndedCall& call = audience.call;
    Subscribers& subscribers = call.hearing->subscribers;
    const auto first_global = std::ranges::find(subscribers.list, LIKWID_AUTO_SCOPE_GLOBAL, &Subscriber::scope);
    if (first_global != subscribers.list.end() && first_global->serial < call.heard_generation)
        add_to_global_sums(audience);
    for (Progress progress; tell_subscribers(audience, progress) == Telling::listeners_changed;)
        bookkeep([&] { audience.listeners->update(subscribers, *call.hearing->site); });
    audience.telling = false;
    errno = application_errno;
}

void tell_of_thread_end() noexcept {
    Audience* listening = nullptr;
    with_known_thread([&](Thread& thread) {
        if (thread.audience != nullptr) {
            lower_flag(thread.audience->flag);
            thread.audience->telling = false;
        }
        if (thread.process->listened_to) listening = keep_life(thread);
    });
    if (listening != nullptr) tell_listeners(*listening);
    with_known_thread([](Thread& thread) {
        if (thread.audience != nullptr) thread.audience->last_hearing = nullptr;
    });
}

}  // namespace likwid_auto::core
