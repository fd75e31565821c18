// The starting thread's part of core/regions/teams.h.
#include "core/loader/callers.h"
#include "core/regions/stretches.h"
#include "core/regions/thinning.h"
#include "core/state/rotation.h"

namespace likwid_auto::core {

/// What a starting thread keeps between the calls of one region under one parent.
struct LaunchSlot {
    const Context* context = nullptr;
    Site* site = nullptr;
    std::uint64_t calls = 0;
    std::uint64_t last_duration = 0;
    bool is_running = false;  // A region can be started inside itself.
    // The rows of the last call's serial gap and last stretch, and what they were found by.
    const Context* gap_after = nullptr;
    ConstructRow* gap = nullptr;
    const RowSlot* stretch_of = nullptr;
    Key stretch_key;
    ConstructRow* last_stretch = nullptr;
    std::array<std::uint32_t, max_groups> calls_by_group{};
    std::array<Fork, 2> forks;  // They take turns, so that one can be fetched for writing while the team has the other.
};

namespace {

using Callers = std::array<const void*, max_callers + 1>;

/// The `callers` setting makes the frames above the pragma's function part of a region's identity.
[[gnu::noinline]] std::uint64_t hash_call_path(std::uint32_t depth) noexcept {
    Callers frames{};
    std::uint64_t hash = 0;
    for (const void* frame : capture_callers({frames.data(), std::min<std::size_t>(depth + 1, frames.size())})) {
        hash = mix(hash, word(frame));
    }
    return hash;
}

Site* site_of(Process& process, const LaunchRequest& request, Key key, const Context* parent) noexcept {
    // Kernels of one type share their code, and only their labels tell them apart.
    const Site* kernel = parent != nullptr && parent->site->kind == RegionKind::kernel ? parent->site : nullptr;
    key.second ^= word(kernel);
    if (Site* known = process.registry.find_code_site(RegionKind::parallel, key)) return known;
    Callers frames{};
    return process.registry.code_site({RegionKind::parallel, key, request.code, capture_callers(frames),
                                       process.plan.callers, request.location == nullptr ? "" : request.location,
                                       request.kind == LaunchRequest::Kind::league, kernel});
}

[[gnu::noinline]] LaunchSlot* add_launch_slot(Thread& thread, const LaunchRequest& request, Key site_key,
                                              Key key) noexcept {
    const SignalsBlocked blocked;
    Process& process = *thread.process;
    Site* site = site_of(process, request, site_key, thread.context());
    const Context* context = process.context(site, thread.context(), in_team(thread));
    LaunchSlot* slot = context == nullptr ? nullptr : thread.row_set->launches.insert(key, create<LaunchSlot>());
    if (slot == nullptr) return nullptr;
    slot->context = context;
    slot->site = site;
    return slot;
}

[[gnu::always_inline]] inline LaunchSlot* launch_slot(Thread& thread, const LaunchRequest& request) noexcept {
    const std::uint32_t depth = thread.process->plan.callers;
    const Key site_key{word(request.code != nullptr ? request.code : request.call_site),
                       depth == 0 ? 0 : hash_call_path(depth)};
    const Key key{site_key.first,
                  site_key.second ^ word(thread.context()) ^ static_cast<std::uint64_t>(in_team(thread))};
    LaunchSlot* slot =
        thread.row_set->launches.find(key, [](const LaunchSlot& known) { return known.site->current(); });
    return slot != nullptr ? slot : add_launch_slot(thread, request, site_key, key);
}

Fork::Place place_of(const Thread& thread, const LaunchRequest& request) noexcept {
    if (request.kind == LaunchRequest::Kind::plumbing) return Fork::Place::hidden;
    if (thread.member != nullptr && thread.member->shares_cpus) return Fork::Place::nested;
    return thread.origin == ThreadOrigin::main ? Fork::Place::under_main : Fork::Place::under_other;
}

bool is_in_measured_team(const Member* member) noexcept {
    return member != nullptr &&
           ((member->slot != nullptr && member->team_size > 1) || member->launch->in_measured_team);
}

std::uint8_t choose_group(const Thread& thread, const LaunchSlot& slot) noexcept {
    const Process& process = *thread.process;
    if (process.plan.group_count == 1) return 0;
    if (process.groups_switched_by_hand.load(std::memory_order_relaxed)) return process.marker_group;
    return rotate_groups(thread, slot.calls, slot.last_duration);
}

/// Timing the join costs each thread a cache miss, since they all write their arrival to one word. So only 1 in 64
/// short calls does it.
[[gnu::always_inline]] inline std::uint8_t join_weight(const Thread& thread, const LaunchSlot& slot) noexcept {
    constexpr std::uint8_t one_in = 64;
    if (slot.calls < one_in || slot.last_duration > long_call_us * thread.instruments.microsecond) return 1;
    return mix(slot.calls, 0) % one_in == 0 ? one_in : 0;
}

void log_start(Thread& thread, Launch& launch) noexcept {
    launch.is_logged = true;
    thread.log_idle_in(launch.fork->terms.context, launch.fork->start, TraceKind::launched);
}

/// Returns whether no other call of the region is under way.
bool tell_site(Launch& launch) noexcept {
    launch.site_knows = true;
    return !launch.slot->context->recursive && launch.slot->site->calls.call_began(launch.fork->start);
}

[[gnu::noinline]] void start_sockets(Thread& thread, Launch& launch) noexcept {
    Fork& fork = *launch.fork;
    SocketMeter* meter = tell_site(launch) ? thread.socket_meter(fork.terms.context, fork.terms.group) : nullptr;
    if (meter == nullptr) return;
    const std::uint32_t weight = fork.terms.detail == Detail::events ? 1 : meter->governor.weight(fork.index);
    if (weight == 0) return;
    meter->start(weight);
    launch.sockets = meter;
    fork.start = ticks();
}

/// The team waits for this, so all that can wait is left to primary_has_entered().
[[gnu::always_inline]] inline void start_measuring(Thread& thread, Launch& launch, LaunchSlot& slot) noexcept {
    const Process& process = *thread.process;
    Fork& fork = *launch.fork;
    thread.lap(Activity::work);
    launch.sockets = nullptr;
    launch.site_knows = launch.is_logged = false;
    fork.join_weight = join_weight(thread, slot);
    if (fork.join_weight != 0) launch.last_arrival.store(0, std::memory_order_relaxed);
    fork.index = slot.calls_by_group[fork.terms.group]++;
    ++slot.calls;
    fork.start = ticks();
    if (process.plan.socket_counter_count != 0) [[unlikely]]
        start_sockets(thread, launch);
    // The runtime may have to create threads first, unless the last call was short.
    if (fork.join_weight != 0 || !fork.terms.may_be_plain) log_start(thread, launch);
}

/// Decides whether the call is measured, and gives it its fork.
[[gnu::always_inline]] inline void prepare_fork(Thread& thread, Launch& launch, const LaunchRequest& request) noexcept {
    const Process& process = *thread.process;
    Fork::Terms terms{.process = &process, .launch = &launch, .place = place_of(thread, request)};
    const bool is_wanted = terms.place != Fork::Place::hidden && thread.row_set != nullptr &&
                           process.pauses.load(std::memory_order_relaxed) == 0;
    LaunchSlot* slot = launch.slot = is_wanted ? launch_slot(thread, request) : nullptr;
    launch.fork = &launch.spare_fork;
    if (slot != nullptr) [[likely]] {
        if (!std::exchange(slot->is_running, true)) launch.fork = &slot->forks[slot->calls & 1];
        launch.subscription = subscribe(thread, *slot->site);
        terms.context = slot->context;
        terms.detail = launch.subscription.detail;
        terms.is_measured = terms.detail != Detail::none || !slot->site->is_excluded();
        terms.group = terms.is_measured ? choose_group(thread, *slot) : 0;
        terms.may_be_plain = thread.member == nullptr && thread.splitting == nullptr && terms.detail < Detail::team &&
                             thread.activity == Activity::work && thread.origin != ThreadOrigin::runtime &&
                             !process.plan.tracing;
    }
    if (launch.fork->terms != terms) [[unlikely]]
        launch.fork->terms = terms;
}

LaunchRow* launch_row(Process& process, RowSlot& slot, std::uint32_t team_size) noexcept {
    if (slot.launch_row == nullptr) [[unlikely]] {
        const RowKey key{.context = slot.context->number, .team_size = team_size, .group = slot.group};
        slot.launch_row = process.record.append_row<LaunchRow>(EntryType::launch_row, key);
        if (slot.launch_row == nullptr) process.report_no_room();
    }
    return slot.launch_row;
}

[[gnu::always_inline]] inline void end_outermost_team(Thread& thread, const Context& context,
                                                      std::uint64_t now) noexcept {
    Process& process = *thread.process;
    Header& header = process.record.header();
    process.last_team.store(&context, std::memory_order_relaxed);
    header.last_team.set(context.number);
    header.last_team_ended.set(now);
    header.concurrency.change(-Concurrency::team, now, thread.origin == ThreadOrigin::main);
}

/// Returns when the call ended.
std::uint64_t record_launch(Thread& thread, Launch& launch) noexcept {
    Process& process = *thread.process;
    const Fork& fork = *launch.fork;
    const Context& context = *fork.terms.context;
    const std::uint64_t now = std::max(ticks(), fork.start);
    LaunchTotals call;
    call.calls = 1;
    call.duration = launch.slot->last_duration = now - fork.start;
    if (!launch.site_knows) [[unlikely]]
        tell_site(launch);
    if (!context.recursive) call.wall = launch.slot->site->calls.call_ended(now);
    if (launch.is_outermost) {
        call.outermost = call.wall;
        end_outermost_team(thread, context, now);
    }
    call.extremes = {call.duration, call.duration};
    if (fork.join_weight != 0) {
        call.join =
            fork.join_weight * elapsed(std::max(launch.last_arrival.load(std::memory_order_relaxed), fork.start), now);
    }
    if (launch.sockets != nullptr) [[unlikely]] {
        const std::uint64_t reading = launch.sockets->stop();
        if (!process.plan.exact) launch.sockets->governor.observe(call.duration + reading, reading, 0);
    }
    // LLVM's runtime reports no thread for a serialised region in GCC's code inside `teams`. The call still counts.
    Member* primary = launch.primary;
    if (primary != nullptr && primary->slot != nullptr) record_last_stretch(thread, *primary);
    RowSlot* slot = primary != nullptr ? primary->slot : thread.row_slot(&context, fork.terms.group, 0, 1);
    if (slot == nullptr) return now;
    if (LaunchRow* row = launch_row(process, *slot, primary != nullptr ? primary->team_size : 1)) row->add(call, {});
    slot->row->open.store(0, std::memory_order_relaxed);
    return now;
}

/// Asks for the cache lines that the team's threads have written, which the consumer is about to read.
void prefetch_parts(const Launch& launch) noexcept {
    for (std::uint32_t number = 1; launch.primary != nullptr && number < launch.primary->team_size; ++number) {
        const ThreadPart* part = launch.parts.find(number);
        __builtin_prefetch(part);
        if (part != nullptr && launch.fork->terms.detail == Detail::events) __builtin_prefetch(&part->totals.cpu_ns);
    }
}

[[gnu::always_inline]] inline void begin_outermost_team(Thread& thread, Launch& launch) noexcept {
    Process& process = *thread.process;
    Header& header = process.record.header();
    const Fork& fork = *launch.fork;
    launch.is_outermost = true;
    thread.clock.count_pass();
    if (header.concurrency.change(Concurrency::team, fork.start, thread.origin == ThreadOrigin::main) != 0) return;
    const Context* after = process.last_team.load(std::memory_order_relaxed);
    LaunchSlot& slot = *launch.slot;
    if (slot.gap == nullptr || slot.gap_after != after) [[unlikely]] {
        slot.gap =
            thread.construct_row({.kind = ConstructKind::gap, .anchor = Anchor::none, .after = after}, *slot.context);
        slot.gap_after = after;
    }
    ConstructRow* gap = slot.gap;
    if (gap == nullptr) return;
    thread.log.mark_end(gap->construct);
    gap->calls.add(1);
    gap->wait.add(std::exchange(thread.mpi.in_gap, 0));
    gap->time.add(elapsed(after == nullptr ? process.anchor.ticks : header.last_team_ended.get(), fork.start));
}

[[gnu::noinline]] void find_last_stretch(Thread& thread, LaunchSlot& slot, const ConstructPlace& place) noexcept {
    slot.last_stretch = last_stretch_row(thread, place, *slot.context, thread.plain.team_size);
    slot.stretch_of = thread.plain.slot;
    slot.stretch_key = place.key(nullptr);
}

/// end_launch() for a short call in which the starting thread has stayed a PlainPart. False if it is not one.
[[gnu::always_inline]] inline bool end_plain_launch(Thread& thread, Launch& launch) noexcept {
    const Fork& fork = *launch.fork;
    const RowSlot* rows = thread.plain.slot;
    LaunchSlot& slot = *launch.slot;
    if (rows == nullptr) {
        thread.log.write_if_new(thread.state_in(thread.context(), Activity::work));
        return true;
    }
    const std::uint64_t now = ticks();
    const std::uint64_t duration = now - fork.start;
    if (duration > long_call_us * thread.instruments.microsecond || rows->launch_row == nullptr ||
        launch.sockets != nullptr || fork.terms.detail != Detail::none)
        return false;
    slot.last_duration = duration;
    const std::uint64_t wall = slot.context->recursive ? 0 : slot.site->calls.call_ended(now);
    if (launch.is_outermost) end_outermost_team(thread, *slot.context, now);
    rows->launch_row->add_in_place([&](LaunchTotals & totals) __attribute__((always_inline)) {
        totals.calls += 1;
        totals.duration += duration;
        totals.wall += wall;
        totals.outermost += launch.is_outermost ? wall : 0;
        totals.extremes.add({duration, duration});
    });
    rows->row->open.store(0, std::memory_order_relaxed);
    if (slot.stretch_of != rows || slot.stretch_key != launch.first_construct.key(nullptr)) [[unlikely]]
        find_last_stretch(thread, slot, launch.first_construct);
    if (slot.last_stretch != nullptr) slot.last_stretch->calls.add(1);
    thread.team_state = thread.state_outside_teams();
    thread.log.write(now, thread.state_in(thread.context(), Activity::work));
    thread.clock.change(now, Activity::work);
    return true;
}

void leave_launch(Thread& thread, const Launch& launch) noexcept {
    thread.launch = launch.outer;
    if (launch.slot != nullptr && launch.fork != &launch.spare_fork) launch.slot->is_running = false;
}

/// Null unless a consumer wants the call.
[[gnu::noinline, gnu::flatten]] EndedCall* end_launch_in_full(Thread& thread) noexcept {
    if (thread.plain.stage != PlainPart::Stage::none) become_member(thread);
    if (thread.unrecorded_launches != 0) {
        --thread.unrecorded_launches;
        return nullptr;
    }
    Launch* launch = thread.launch;
    if (launch == nullptr) return nullptr;  // It began in the parent of this forked process.
    const Fork& fork = *launch->fork;
    end_thinned_lap(thread);
    leave_launch(thread, *launch);
    if (fork.terms.detail >= Detail::team) [[unlikely]]
        prefetch_parts(*launch);
    if (launch->primary != nullptr && !launch->primary->arrived) arrive(thread, *launch->primary);
    const std::uint64_t now = fork.terms.is_measured ? record_launch(thread, *launch) : ticks();
    if (launch->primary != nullptr) leave_team(thread, *launch->primary);
    thread.log_state(now, fork.terms.is_measured ? TraceKind::closed : TraceKind::state);
    if (fork.terms.detail == Detail::none || launch->primary == nullptr) [[likely]]
        return nullptr;
    EndedCall& ended = describe_call(thread, launch->subscription, *fork.terms.context, fork.terms.group, fork.start,
                                     launch->slot->last_duration, launch->sockets);
    ended.team = &launch->parts;
    ended.team_size = launch->primary->team_size;
    return &ended;
}

}  // namespace

void primary_has_entered(Thread& thread, Launch& launch, RowSlot& slot, std::uint32_t team_size) noexcept {
    if (!launch.is_logged) log_start(thread, launch);
    slot.row->open.store(launch.fork->start, std::memory_order_relaxed);
    if (!launch.site_knows) tell_site(launch);
    if (team_size > 1 && !launch.in_measured_team) begin_outermost_team(thread, launch);
    prefetch_for_writing(&launch.slot->forks[launch.slot->calls & 1].start);
}

Fork* begin_launch(const LaunchRequest& request) noexcept {
    Fork* fork = nullptr;
    with_thread([&](Thread& thread) {
        Launch* launch = thread.unrecorded_launches != 0
                             ? nullptr
                             : next_deeper(thread.launch, thread.first_launch, [](Launch&) { return true; });
        if (launch == nullptr) [[unlikely]] {
            ++thread.unrecorded_launches;
            return thread.process->report_no_room();
        }
        end_thinned_lap(thread);
        thread.launch = launch;
        launch->primary = nullptr;
        launch->is_outermost = false;
        launch->in_measured_team = is_in_measured_team(thread.member);
        launch->first_construct = {.kind = request.construct, .schedule = request.schedule, .anchor = Anchor::none};
        prepare_fork(thread, *launch, request);
        fork = launch->fork;
        if (fork->terms.is_measured) start_measuring(thread, *launch, *launch->slot);
    });
    return fork;
}

void end_launch() noexcept {
    EndedCall* ended = nullptr;
    bookkeep_plainly(
        known_thread(), [&](Thread & thread) __attribute__((always_inline)) {
            if (thread.plain.stage == PlainPart::Stage::arrived && thread.plain.number == 0 &&
                end_plain_launch(thread, *thread.launch)) [[likely]] {
                thread.plain.stage = PlainPart::Stage::none;
                return leave_launch(thread, *thread.launch);
            }
            ended = end_launch_in_full(thread);
        });
    if (ended != nullptr) deliver(*ended);
}

}  // namespace likwid_auto::core
