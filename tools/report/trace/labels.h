// The labels for the numbers in one process's events.
#pragma once

#include <unordered_map>

#include "core/record/trace_ring.h"
#include "tools/report/model/model.h"
#include "tools/report/trace/span.h"

namespace likwid_auto::report {

/// Numbers the labels of a whole run, each once.
class LabelList {
public:
    explicit LabelList(const Report& report);

    [[nodiscard]] std::uint32_t number_of(Label label);
    [[nodiscard]] std::uint32_t of_region(std::size_t region);
    [[nodiscard]] const std::vector<Label>& all() const { return labels_; }
    /// Whether the region passes the report's filters.
    [[nodiscard]] bool is_shown(std::size_t region) const { return shown_[region]; }

private:
    const Report& report_;
    std::vector<std::string> names_;
    std::vector<bool> shown_;
    std::vector<Label> labels_;
    std::map<Label, std::uint32_t> numbers_;
};

struct TracedContext {
    std::optional<std::uint32_t> label;   // Empty if the profile leaves its region out.
    std::optional<std::uint32_t> parent;  // Empty if the context is newer than the profile.
    bool is_shown = false;
    bool is_team = false;
    bool is_thread = false;
};

class ProcessLabels {
public:
    ProcessLabels(const Report& report, const Source& source, LabelList& list);

    [[nodiscard]] const TracedContext& context(std::uint32_t number) const {
        return contexts_[number <= source_.trace->contexts.size() ? number : 0];
    }
    /// `site` is an event's detail. With Activity::work, it is a task.
    [[nodiscard]] std::uint32_t of(Activity activity, std::uint64_t site);
    [[nodiscard]] std::uint32_t fork() const { return fork_; }
    [[nodiscard]] std::uint32_t dropped() const { return dropped_; }

private:
    [[nodiscard]] std::string name_of(Activity activity, std::uint64_t site) const;

    const Source& source_;
    LabelList& list_;
    std::vector<TracedContext> contexts_;  // The first stands for all that are newer than the profile.
    core::PerActivity<std::unordered_map<std::uint64_t, std::uint32_t>> known_;
    std::uint32_t fork_;
    std::uint32_t dropped_;
};

}  // namespace likwid_auto::report
