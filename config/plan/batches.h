// Puts the events that follow a thread into batches, which are the groups that the kernel schedules together.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/events/resolver.h"
#include "config/settings/settings.h"

namespace likwid_auto::config {

class Batches {
public:
    Batches(Host host, const Settings& settings);

    /// Tries the thread counters among `events`, and fills in either `planned` or why they are unavailable.
    void plan(const profile::Group& group, std::vector<ResolvedEvent>& events, std::size_t kinds_of_core,
              core::PlannedGroup& planned);

    /// Remarks on the groups so far.
    std::vector<std::string> notes;
    bool multiplexes = false;

private:
    struct Member {
        ResolvedEvent* event;
        std::size_t column;
        bool optional;
    };
    using Members = std::vector<Member>;

    [[nodiscard]] bool is_top_down_metric(const ResolvedEvent& event) const;
    [[nodiscard]] std::string try_alone(ResolvedEvent& event) const;
    [[nodiscard]] std::string try_top_down_metric(const ResolvedEvent& event, const ResolvedEvent* slots) const;
    /// The events that open, in lists that could each be one batch if the PMU were large enough.
    [[nodiscard]] std::vector<Members> sort_by_pmus(const profile::Group& group,
                                                    std::vector<ResolvedEvent>& events) const;
    [[nodiscard]] bool fit_together(const Members& batch) const;
    void drop_optional_events(Members& members) const;
    void limit_user_reads(const profile::Group& group, core::PlannedGroup& planned);

    Host host_;
    bool keeps_optional_events_;
    bool samples_;
    std::optional<std::size_t> spare_pages_;  // For each thread's user pages. It is worked out at first need.
};

}  // namespace likwid_auto::config
