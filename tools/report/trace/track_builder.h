// Turns one thread's events into spans that nest. It takes events in any order and with any gaps.
#pragma once

#include "tools/report/trace/labels.h"

namespace likwid_auto::report {

/// The times of a team's launch, which only the track of its first thread has.
struct LaunchTimes {
    std::int64_t start_ns = 0;
    std::optional<std::int64_t> end_ns;  // Empty if the trace lacks it.
};

class TrackBuilder {
public:
    /// With `shows_all` false, it gives only the shown regions and what they enclose. The program is not one of them.
    TrackBuilder(std::uint32_t track, bool is_worker, bool shows_all, ProcessLabels& labels, const SpanSink& sink)
        : track_(track), is_worker_(is_worker), shows_all_(shows_all), labels_(labels), sink_(sink) {}

    /// Opens a span around all others.
    void begin_program(std::uint32_t label, std::int64_t start_ns);
    /// `launch` is for a TraceKind::joined.
    void add(const core::TraceEvent& event, std::int64_t time_ns, const LaunchTimes& launch);
    /// Events are missing from the last one up to this time.
    void skip_to(std::int64_t time_ns);
    /// Ends all that is still open.
    void finish(std::int64_t end_ns, bool has_exited);

private:
    enum class Role : std::uint8_t { program, region, launched_team, team, task, wait };

    struct Level {
        Role role{};
        std::uint64_t id = 0;                  // A context, a task's construct, or a wait's label.
        std::optional<std::uint32_t> label{};  // Empty if it gets no span.
        std::int64_t start_ns = 0;
        std::uint32_t inner_depth = 0;
        /// A worker has no event for the end of its team.
        bool is_workers = false;
        std::optional<std::int64_t> end_ns{};

        [[nodiscard]] bool is_team() const { return role == Role::team || role == Role::launched_team; }
        [[nodiscard]] bool is_region() const { return role == Role::region || is_team(); }
        [[nodiscard]] bool is_task_or_team() const { return role == Role::task || is_team(); }
    };

    void advance_to(std::int64_t time_ns);
    Level& push(Role role, std::uint64_t id, std::optional<std::uint32_t> label, bool is_shown = false);
    Level& push_region(std::uint32_t context, Role role);
    void pop_to(std::size_t size, bool is_open = false);
    void end_wait();
    /// The place of the innermost level that fits, plus one, or 0.
    [[nodiscard]] std::size_t find(auto fits) const;
    [[nodiscard]] std::size_t floor() const { return !stack_.empty() && stack_.front().role == Role::program ? 1 : 0; }

    void follow_context(const core::TraceEvent& event);
    void join(const core::TraceEvent& event, std::int64_t time_ns, const LaunchTimes& launch);
    void switch_task(const core::TraceEvent& event);
    void follow_activity(const core::TraceEvent& event);

    std::uint32_t track_;
    bool is_worker_;
    bool shows_all_;
    ProcessLabels& labels_;
    const SpanSink& sink_;
    std::vector<Level> stack_;  // The outermost first. A wait is always the innermost.
    std::vector<std::uint32_t> missing_;
    std::int64_t now_ns_ = 0;
    bool has_begun_ = false;
};

}  // namespace likwid_auto::report
