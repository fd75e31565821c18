#include "tools/report/trace/track_builder.h"

namespace likwid_auto::report {

using core::TraceEvent;
using core::TraceKind;

namespace {

/// It bounds the time that an event takes. A deeper level takes the place of the one around it.
constexpr std::size_t deepest = 1024;

}  // namespace

std::size_t TrackBuilder::find(auto fits) const {
    return static_cast<std::size_t>(stack_.rend() - std::ranges::find_if(stack_.rbegin(), stack_.rend(), fits));
}

TrackBuilder::Level& TrackBuilder::push(Role role, std::uint64_t id, std::optional<std::uint32_t> label,
                                        bool is_shown) {
    end_wait();
    if (stack_.size() == deepest) pop_to(deepest - 1);
    const std::uint32_t depth = stack_.empty() ? 0 : stack_.back().inner_depth;
    if (!shows_all_ && !is_shown && depth == 0) label.reset();
    if (!stack_.empty()) now_ns_ = std::max(now_ns_, stack_.back().start_ns + 1);
    return stack_.emplace_back(Level{role, id, label, now_ns_, depth + (label ? 1 : 0)});
}

TrackBuilder::Level& TrackBuilder::push_region(std::uint32_t context, Role role) {
    const TracedContext& traced = labels_.context(context);
    return push(role, context, traced.label, traced.is_shown);
}

void TrackBuilder::pop_to(std::size_t size, bool is_open) {
    for (; stack_.size() > size; stack_.pop_back()) {
        const Level& level = stack_.back();
        if (level.label && (level.is_region() || now_ns_ > level.start_ns))
            sink_({track_, *level.label, level.inner_depth - 1, is_open, level.start_ns, now_ns_++});
    }
}

void TrackBuilder::end_wait() {
    if (!stack_.empty() && stack_.back().role == Role::wait) pop_to(stack_.size() - 1);
}

void TrackBuilder::advance_to(std::int64_t time_ns) {
    // A worker's team is its outermost, and at most the tasks and markers of that one are open above it.
    const auto team = is_worker_ ? std::ranges::find_if(stack_, &Level::is_team) : stack_.end();
    if (team != stack_.end() && team->end_ns && *team->end_ns < time_ns) {
        now_ns_ = std::max(now_ns_, *team->end_ns);
        pop_to(static_cast<std::size_t>(team - stack_.begin()));
    }
    now_ns_ = std::max(now_ns_, time_ns);
}

/// Leaves the regions that the event's context is not in, and enters those that the stack lacks.
void TrackBuilder::follow_context(const TraceEvent& event) {
    missing_.clear();
    std::size_t kept = floor();
    for (std::uint32_t context = event.context; context != 0 && missing_.size() < deepest;) {
        const std::size_t found = find([&](const Level& level) { return level.is_region() && level.id == context; });
        if (found != 0) {
            kept = found;
            break;
        }
        const TracedContext& traced = labels_.context(context);
        // A worker that idles in a team which has ended is in nothing.
        if (is_worker_ && traced.is_team && missing_.empty() && event.activity == Activity::closing) break;
        missing_.push_back(context);
        if (!traced.parent) kept = stack_.size();
        // What encloses these two ran on another thread.
        context = traced.is_thread || (traced.is_team && is_worker_) ? 0 : traced.parent.value_or(0);
    }
    while (kept < stack_.size() && !stack_[kept].is_region()) ++kept;
    pop_to(kept);
    for (auto context = missing_.rbegin(); context != missing_.rend(); ++context) {
        const bool is_team = labels_.context(*context).is_team;
        push_region(*context, is_team ? Role::team : Role::region).is_workers = is_team && is_worker_;
    }
}

void TrackBuilder::join(const TraceEvent& event, std::int64_t time_ns, const LaunchTimes& launch) {
    const std::size_t innermost = find(&Level::is_region);
    if (innermost != 0 && stack_[innermost - 1].role == Role::launched_team &&
        stack_[innermost - 1].id == event.context) {
        stack_[innermost - 1].role = Role::team;
    } else if (is_worker_) {
        advance_to(launch.start_ns);
        pop_to(floor());
        Level& team = push_region(event.context, Role::team);
        team.is_workers = true;
        team.end_ns = launch.end_ns;
        push(Role::wait, labels_.fork(), labels_.fork());
    }
    now_ns_ = std::max(now_ns_, time_ns);
}

void TrackBuilder::switch_task(const TraceEvent& event) {
    end_wait();
    const std::size_t task = find(&Level::is_task_or_team);
    if (task != 0 && stack_[task - 1].role == Role::task) {
        // Inside a marker that a task has started, the span of that task goes on.
        if (task < stack_.size() && event.detail == stack_[task - 1].id) return;
        if (task == stack_.size() || event.detail == 0) pop_to(task - 1);
    }
    follow_context(event);
    const std::size_t outer = find(&Level::is_task_or_team);
    const bool goes_on = outer != 0 && stack_[outer - 1].role == Role::task && stack_[outer - 1].id == event.detail;
    if (event.detail != 0 && !goes_on) push(Role::task, event.detail, labels_.of(Activity::work, event.detail));
}

void TrackBuilder::follow_activity(const TraceEvent& event) {
    if (event.activity == Activity::work) return end_wait();
    const std::size_t team = event.activity == Activity::closing ? find(&Level::is_team) : 0;
    if (event.activity == Activity::closing) {
        if (team == 0) return end_wait();
        // With the team's end unknown, the worker is shown only for as long as it works.
        if (stack_[team - 1].is_workers && !stack_[team - 1].end_ns) return pop_to(team - 1);
    }
    const bool is_fork = team != 0 && stack_[team - 1].role == Role::launched_team;
    const std::uint32_t label =
        is_fork ? labels_.fork() : labels_.of(event.activity, event.kind == TraceKind::state ? event.detail : 0);
    if (stack_.empty() || stack_.back().role != Role::wait || stack_.back().id != label) push(Role::wait, label, label);
}

void TrackBuilder::begin_program(std::uint32_t label, std::int64_t start_ns) {
    now_ns_ = start_ns;
    push(Role::program, 0, label);
}

void TrackBuilder::add(const TraceEvent& event, std::int64_t time_ns, const LaunchTimes& launch) {
    if (event.kind == TraceKind::lock_wait && has_begun_) {
        // Only now is it known that the thread waited, or for what.
        const std::uint32_t label = labels_.of(Activity::lock, event.detail);
        push(Role::wait, label, label);
    }
    has_begun_ = true;
    event.kind == TraceKind::joined ? join(event, time_ns, launch) : advance_to(time_ns);
    switch (event.kind) {
        case TraceKind::opened: push_region(event.context, Role::region); break;
        case TraceKind::launched: push_region(event.context, Role::launched_team); break;
        case TraceKind::task: switch_task(event); break;
        case TraceKind::closed:
            if (const std::size_t innermost = find(&Level::is_region); innermost != 0) pop_to(innermost - 1);
            [[fallthrough]];
        default: follow_context(event);
    }
    follow_activity(event);
}

void TrackBuilder::skip_to(std::int64_t time_ns) {
    pop_to(floor(), true);
    push(Role::wait, labels_.dropped(), labels_.dropped(), true);
    now_ns_ = std::max(now_ns_, time_ns);
    end_wait();
    has_begun_ = false;
}

void TrackBuilder::finish(std::int64_t end_ns, bool has_exited) {
    advance_to(end_ns);
    pop_to(floor(), true);
    pop_to(0, !has_exited);
}

}  // namespace likwid_auto::report
