#include "config/groups/arrangement.h"

#include <algorithm>

#include "config/events/pmu.h"
#include "profile/formula.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using Replacements = std::map<std::string, std::string>;

void replace_in_formulas(GroupDraft& draft, const Replacements& replacements) {
    for (profile::Metric& metric : draft.group.metrics)
        metric.formula = profile::substitute(metric.formula, replacements);
    for (auto& [name, formula] : draft.terms) formula = profile::substitute(formula, replacements);
}

/// MBOX[0-2]C1 gives MBOX0C1, MBOX1C1 and MBOX2C1. Empty if the counter is no range.
std::vector<std::string> counters_in_range(std::string_view counter) {
    const auto open = counter.find('[');
    const auto close = counter.find(']');
    std::vector<std::string> counters;
    if (open == std::string_view::npos || close == std::string_view::npos) return counters;
    const auto ends = split(counter.substr(open + 1, close - open - 1), '-');
    const auto last = std::min<std::uint64_t>(parse_event_number(ends.back()), core::max_events);
    for (auto unit = parse_event_number(ends.front()); unit <= last; ++unit)
        counters.push_back(fmt::format("{}{}{}", counter.substr(0, open), unit, counter.substr(close + 1)));
    return counters;
}

profile::Event take_event(std::vector<profile::Event>& events, const std::string& counter) {
    const auto found = std::ranges::find(events, counter, &profile::Event::counter);
    if (found == events.end()) throw InputError(fmt::format("counters: there is no event {}", in_quotes(counter)));
    profile::Event event = std::move(*found);
    events.erase(found);
    return event;
}

/// Moves the events that LIKWID has from `rest` into the result, and notes their new names.
std::vector<profile::Event> likwid_events(const GroupDraft& draft, Columns columns, std::vector<profile::Event>& rest,
                                          Replacements& renamed) {
    std::vector<std::pair<std::size_t, profile::Event>> events;  // With their units: ranges go unit by unit.
    for (const LikwidColumn& column : draft.columns) {
        profile::Event event = take_event(rest, column.ours);
        if (columns != Columns::likwid && draft.likwid_only.contains(column.ours))
            event.unavailable = "only likwid-perfctr and the C API count it in this group";
        if (columns == Columns::likwid && !column.event.empty()) event.name = column.event;
        std::vector<std::string> counters = counters_in_range(column.counter);
        if (counters.empty()) {
            counters = {column.counter};
        } else if (columns != Columns::likwid) {
            counters = {column.ours};  // The sum over all units.
        }
        renamed[upper(column.ours)] = fmt::to_string(fmt::join(counters, "+"));
        for (std::size_t unit = 0; unit < counters.size(); ++unit) {
            event.counter = counters[unit];
            events.emplace_back(unit, event);
        }
    }
    std::ranges::stable_sort(events, {}, [](const auto& entry) { return entry.first; });
    std::vector<profile::Event> sorted;
    sorted.reserve(events.size());
    for (auto& [unit, event] : events) sorted.push_back(std::move(event));
    return sorted;
}

}  // namespace

void arrange_like_likwid(GroupDraft& draft, Columns columns) {
    auto& metrics = draft.group.metrics;
    std::vector<profile::Event> rest = std::exchange(draft.group.events, {});
    Replacements renamed;
    for (const profile::Event& event : likwid_events(draft, columns, rest, renamed)) draft.add_event(event);
    for (const profile::Event& event : rest) {
        if (!event.optional || profile::uses_counter(metrics, event.counter)) draft.add_event(event);
    }
    replace_in_formulas(draft, renamed);
    std::ranges::stable_sort(metrics, {}, [&](const profile::Metric& metric) {
        return std::ranges::find(draft.metric_order, metric.name) - draft.metric_order.begin();
    });
}

void drop_likwid_extras(GroupDraft& draft) {
    for (const profile::Event& event : draft.group.events) {
        if (!event.optional) continue;
        std::erase_if(draft.group.metrics, [&](const profile::Metric& metric) {
            return profile::uses_counter({&metric, 1}, event.counter);
        });
    }
    std::erase_if(draft.group.events, [](const profile::Event& event) { return event.optional; });
    draft.columns.clear();
    draft.metric_order.clear();
}

void rename_counter(GroupDraft& draft, profile::Event& event, const std::string& name) {
    replace_in_formulas(draft, {{upper(std::exchange(event.counter, name)), name}});
}

void convert_top_down_counters(GroupDraft& draft, bool for_likwid) {
    const auto slots = std::ranges::find(draft.group.events, "TOPDOWN_SLOTS", &profile::Event::name);
    Replacements shares;
    for (profile::Event& event : draft.group.events) {
        const std::string counter = upper(event.counter);
        if (slots == draft.group.events.end() || counter.size() != 4 || !counter.starts_with("TMA")) continue;
        if (for_likwid) {
            event.unavailable = "LIKWID's report expects a share, and we count slots; run it under likwid-auto";
        } else {
            shares[counter] = counter + "/" + slots->counter;
        }
    }
    if (!shares.empty()) replace_in_formulas(draft, shares);
}

}  // namespace likwid_auto::config
