// The starting thread's part of core/regions/teams.h.
#include "core/loader/callers.h"
#include "core/regions/stretches.h"
#include "core/state/rotation.h"

namespace likwid_auto::core {

/// What a starting thread keeps between the calls of one region under one parent.
struct LaunchSlot {
    const Context* context = nullptr;
    Site* site = nullptr;
    std::uint64_t calls = 0;
    std::uint64_t last_duration = 0;
    std::array<std::uint32_t, max_groups> calls_by_group{};
};

namespace {

using Callers = std::array<const void*, max_callers + 1>;

/// The `callers` setting makes the frames above the pragma's function part of a region's identity.
std::uint64_t hash_call_path(std::uint32_t depth) noexcept {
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

LaunchSlot* launch_slot(Thread& thread, const LaunchRequest& request) noexcept {
    const std::uint32_t depth = thread.process->plan.callers;
    const Key site_key{word(request.code != nullptr ? request.code : request.call_site),
                       depth == 0 ? 0 : hash_call_path(depth)};
    const Key key{site_key.first,
                  site_key.second ^ word(thread.context()) ^ static_cast<std::uint64_t>(in_team(thread))};
    LaunchSlot* slot =
        thread.row_set->launches.find(key, [](const LaunchSlot& known) { return known.site->current(); });
    return slot != nullptr ? slot : add_launch_slot(thread, request, site_key, key);
}

Launch::Place place_of(const Thread& thread, const LaunchRequest& request) noexcept {
    if (request.kind == LaunchRequest::Kind::plumbing) return Launch::Place::hidden;
    if (thread.member != nullptr && thread.member->shares_cpus) return Launch::Place::nested;
    return thread.origin == ThreadOrigin::main ? Launch::Place::under_main : Launch::Place::under_other;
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

/// Timing the join costs each thread a cache miss, since they all write their arrival to one word. So only 1 in 32
/// short calls does it.
std::uint8_t join_weight(const Process& process, const LaunchSlot& slot) noexcept {
    constexpr std::uint8_t one_in = 32;
    if (slot.calls < one_in || slot.last_duration > 20 * process.ticks_per_microsecond) return 1;
    return mix(slot.calls, 0) % one_in == 0 ? one_in : 0;
}

void start_sockets(Thread& thread, Launch& launch) noexcept {
    SocketMeter* meter = thread.socket_meter(launch.context, launch.group);
    if (meter == nullptr) return;
    const std::uint32_t weight = launch.detail == Detail::events ? 1 : meter->governor.weight(launch.index);
    if (weight == 0) return;
    meter->start(weight);
    launch.sockets = meter;
    launch.start = ticks();
}

/// The team's CPUs still hold the launch's first cache line. An atomic operation would wait for a write to it, so those
/// writes come last, and their miss overlaps with the runtime's own.
void start_measuring(Thread& thread, Launch& launch, LaunchSlot& slot) noexcept {
    const Process& process = *thread.process;
    const std::uint8_t group = choose_group(thread, slot);
    const std::uint8_t weight = join_weight(process, slot);
    launch.slot = &slot;
    launch.subscription = subscribe(thread, *slot.site);
    ++slot.calls;
    const std::uint64_t start = ticks();
    const bool alone = !slot.context->recursive && slot.site->calls.call_began(start);
    launch.context = slot.context;
    launch.start = start;
    launch.index = slot.calls_by_group[group]++;
    launch.group = group;
    launch.join_weight = weight;
    launch.detail = launch.subscription.detail;
    if (weight != 0) launch.last_arrival.store(0, std::memory_order_relaxed);
    if (alone && process.plan.socket_counter_count != 0) [[unlikely]]
        start_sockets(thread, launch);
}

LaunchRow* launch_row(Process& process, RowSlot& slot, std::uint32_t team_size) noexcept {
    if (slot.launch_row == nullptr) [[unlikely]] {
        const RowKey key{.context = slot.context->number, .team_size = team_size, .group = slot.group};
        slot.launch_row = process.record.append_row<LaunchRow>(EntryType::launch_row, key);
        if (slot.launch_row == nullptr) process.report_no_room();
    }
    return slot.launch_row;
}

void end_outermost_team(Process& process, const Launch& launch, std::uint64_t now) noexcept {
    Header& header = process.record.header();
    process.last_team.store(launch.context, std::memory_order_relaxed);
    header.last_team.set(launch.context->number);
    header.last_team_ended.set(now);
    header.concurrency.change(-Concurrency::team, now);
}

void record_launch(Thread& thread, Launch& launch) noexcept {
    Process& process = *thread.process;
    const std::uint64_t now = ticks();
    LaunchTotals call;
    call.calls = 1;
    call.duration = launch.slot->last_duration = elapsed(launch.start, now);
    if (!launch.context->recursive) call.wall = launch.slot->site->calls.call_ended(now);
    if (launch.is_outermost) {
        call.outermost = call.wall;
        end_outermost_team(process, launch, now);
    }
    call.extremes = {call.duration, call.duration};
    if (launch.join_weight != 0) {
        call.join = launch.join_weight *
                    elapsed(std::max(launch.last_arrival.load(std::memory_order_relaxed), launch.start), now);
    }
    if (launch.sockets != nullptr) [[unlikely]] {
        const std::uint64_t reading = launch.sockets->stop();
        if (!process.plan.exact) launch.sockets->governor.observe(call.duration + reading, reading, 0);
    }
    // LLVM's runtime reports no thread for a serialised region in GCC's code inside `teams`. The call still counts.
    Member* primary = launch.primary;
    if (primary != nullptr && primary->slot != nullptr) record_last_stretch(thread, *primary);
    RowSlot* slot = primary != nullptr ? primary->slot : thread.row_slot(launch.context, launch.group, 0, 1);
    if (slot == nullptr) return;
    if (LaunchRow* row = launch_row(process, *slot, primary != nullptr ? primary->team_size : 1)) row->add(call, {});
    slot->row->open.store(0, std::memory_order_relaxed);
}

/// Asks for the cache lines that the team's threads have written, which the consumer is about to read.
void prefetch_parts(const Launch& launch) noexcept {
    for (std::uint32_t number = 1; launch.primary != nullptr && number < launch.primary->team_size; ++number) {
        const ThreadPart* part = launch.parts.find(number);
        __builtin_prefetch(part);
        if (part != nullptr && launch.detail == Detail::events) __builtin_prefetch(&part->totals.cpu_ns);
    }
}

}  // namespace

void begin_outermost_team(Thread& thread, Launch& launch) noexcept {
    Process& process = *thread.process;
    Header& header = process.record.header();
    launch.is_outermost = true;
    thread.clock.count_pass();
    if (header.concurrency.change(Concurrency::team, launch.start) != 0) return;
    const Context* after = process.last_team.load(std::memory_order_relaxed);
    ConstructRow* gap =
        thread.construct_row({.kind = ConstructKind::gap, .anchor = Anchor::none, .after = after}, *launch.context);
    if (gap == nullptr) return;
    thread.log.mark_end(gap->construct);
    gap->calls.add(1);
    gap->wait.add(std::exchange(thread.mpi.in_gap, 0));
    gap->time.add(elapsed(after == nullptr ? process.anchor.ticks : header.last_team_ended.get(), launch.start));
}

Launch* begin_launch(const LaunchRequest& request) noexcept {
    Launch* launch = nullptr;
    with_thread([&](Thread& thread) {
        if (thread.unrecorded_launches == 0)
            launch = next_deeper(thread.launch, thread.first_launch, [](Launch&) { return true; });
        if (launch == nullptr) {
            ++thread.unrecorded_launches;
            return thread.process->report_no_room();
        }
        thread.launch = launch;
        launch->primary = nullptr;
        launch->sockets = nullptr;
        launch->is_outermost = false;
        launch->in_measured_team = is_in_measured_team(thread.member);
        launch->first_construct = {.kind = request.construct, .schedule = request.schedule, .anchor = Anchor::none};
        const Launch::Place place = place_of(thread, request);
        const bool measured = place != Launch::Place::hidden && thread.row_set != nullptr &&
                              thread.process->pauses.load(std::memory_order_relaxed) == 0;
        if (LaunchSlot* slot = measured ? launch_slot(thread, request) : nullptr) {
            thread.lap(Activity::work);
            start_measuring(thread, *launch, *slot);
            thread.log_idle_in(launch->context, launch->start, TraceKind::launched);
        } else {
            launch->context = nullptr;
            launch->detail = Detail::none;
        }
        launch->process = thread.process;
        launch->place = place;
    });
    return launch;
}

void end_launch() noexcept {
    EndedCall* ended = nullptr;
    with_known_thread([&](Thread& thread) {
        if (thread.unrecorded_launches != 0) {
            --thread.unrecorded_launches;
            return;
        }
        Launch* launch = thread.launch;
        if (launch == nullptr) return;  // It began in the parent of this forked process.
        thread.launch = launch->outer;
        if (launch->detail >= Detail::team) [[unlikely]]
            prefetch_parts(*launch);
        prefetch_for_writing(launch);  // The team's CPUs hold this line, and the next launch will write to it.
        if (launch->primary != nullptr) arrive(thread, *launch->primary);
        if (launch->context != nullptr) record_launch(thread, *launch);
        if (launch->primary != nullptr) leave_team(thread, *launch->primary);
        if (launch->context != nullptr) {
            thread.log_state(launch->start + launch->slot->last_duration, TraceKind::closed);
        } else {
            thread.log_state(ticks());
        }
        if (launch->detail == Detail::none || launch->primary == nullptr) [[likely]]
            return;
        ended = &describe_call(thread, launch->subscription, *launch->context, launch->group, launch->start,
                               launch->slot->last_duration, launch->sockets);
        ended->team = &launch->parts;
        ended->team_size = launch->primary->team_size;
    });
    if (ended != nullptr) deliver(*ended);
}

}  // namespace likwid_auto::core
