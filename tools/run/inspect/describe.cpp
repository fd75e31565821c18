// -a, -e, -E, -H and --explain. None of them opens a counter.

#include "config/events/libpfm.h"
#include "config/events/resolver.h"
#include "support/text.h"
#include "support/unicode.h"
#include "tools/run/inspect/context.h"
#include "tools/run/inspect/counter_commands.h"

namespace likwid_auto::run {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string encoding_text(const config::PmuEvent& part) {
    constexpr const char* type_names[] = {"hardware", "software", "tracepoint", "cache", "raw", "breakpoint"};
    const core::Encoding& encoding = part.encoding;
    const bool fixed_type = encoding.type < std::size(type_names);
    std::string text =
        !fixed_type && part.pmu.directory.empty()
            ? fmt::format("type {}", part.pmu.name)
            : fmt::format("type {} ({})", encoding.type, fixed_type ? type_names[encoding.type] : part.pmu.name);
    text += fmt::format("  config {:#x}", encoding.config);
    if (encoding.config1 != 0) text += fmt::format("  config1 {:#x}", encoding.config1);
    if (encoding.config2 != 0) text += fmt::format("  config2 {:#x}", encoding.config2);
    if (part.scale != 1) text += fmt::format("  scale {}", part.scale);
    if (!part.unit.empty()) text += fmt::format("  in {}", part.unit);
    if (part.pmu.core && !encoding.exclude_kernel) text += encoding.exclude_user ? "  kernel only" : "  with kernel";
    return text;
}

void add_event_rows(Rows& rows, profile::Event event, config::EventResolver& resolver) {
    // An optional event that is left uncounted here still has an encoding.
    std::string remark = event.optional ? std::exchange(event.unavailable, "") : "";
    const config::ResolvedEvent resolved = resolver.resolve(event);
    if (!resolved.documented) remark = "its code is not in the vendor's tables";
    const auto add = [&](const std::string& text) {
        rows.push_back({event.counter, event.name, remark.empty() ? text : fmt::format("{}  ({})", text, remark)});
    };
    if (resolved.parts.empty()) {
        rows.push_back(
            {event.counter, event.name,
             resolved.source == core::Source::zero ? "not opened; reads 0" : "n/a: " + resolved.unavailable});
    } else if (resolved.source == core::Source::socket_counter) {
        const auto instances = resolved.parts.size();
        add(encoding_text(resolved.parts.front()) + "  socket-wide" +
            (instances > 1 ? fmt::format(", summed over {} PMUs", instances) : ""));
    } else {
        for (const auto& part : resolved.parts) add(encoding_text(part));
    }
}

void print_title(const config::GroupDefinition& definition, const config::Architecture& architecture) {
    const profile::Group& group = definition.group;
    fmt::print("Group {} on {} ({}){}{}\n", legible(group.name), architecture.name, architecture.label,
               group.description.empty() ? "" : ": ", legible(group.description));
    if (!definition.origin.empty()) fmt::print("From {}\n", legible(definition.origin));
    if (!definition.supported) fmt::print("It has no events of its own for this CPU, so their metrics read n/a.\n");
}

void print_formulas(const profile::Group& group) {
    if (group.metrics.empty()) return;
    Rows rows;
    for (const auto& metric : group.metrics)
        rows.push_back(
            {metric.name, metric.unavailable.empty() ? "= " + metric.formula : "n/a: " + metric.unavailable});
    fmt::print("\nMetrics\n");
    print_columns(rows);
}

void print_wrapped(std::string_view text) {
    constexpr std::size_t width = 100;
    for (auto line : split(text, '\n')) {
        while (line.size() > width && line.rfind(' ', width) != std::string_view::npos) {
            const auto end = line.rfind(' ', width);
            fmt::print("{}\n", legible(line.substr(0, end)));
            line.remove_prefix(end + 1);
        }
        fmt::print("{}\n", legible(line));
    }
}

std::vector<config::GroupDefinition> groups_or_default(const std::vector<std::string>& requests,
                                                       const config::Host& host) {
    const std::vector<std::string>& wanted = requests.empty() ? counter_settings().events : requests;
    return wanted.empty() ? std::vector{config::default_group()} : load_groups(wanted, host);
}

}  // namespace

int print_groups(const std::string& architecture) {
    const config::Host host = config::host_for(architecture);
    const auto listing = config::list_groups(host.architecture, counter_settings());
    Rows rows;
    for (const auto& definition : listing.groups) rows.push_back({definition.group.name, definition.group.description});
    fmt::print("Groups on {} ({})\n", host.architecture.name, host.architecture.label);
    print_columns(rows);
    for (const auto& problem : listing.problems) fmt::print(stderr, "likwid-auto: {}\n", legible(problem));
    return 0;
}

int print_events(const std::string& pattern, const std::string& architecture) {
    constexpr std::size_t detail_width = 90;
    const config::Host host = config::host_for(architecture);
    Rows rows;
    for (const auto& event : config::EventResolver(host).list()) {
        if (upper(event.name).find(upper(pattern)) == std::string::npos) continue;
        const bool long_detail = event.detail.size() > detail_width;
        rows.push_back({event.name, event.origin, event.detail.substr(0, detail_width) + (long_detail ? "..." : "")});
    }
    fmt::print("{} events on {} ({}); 'likwid-auto --check' tells whether they can be counted here\n", rows.size(),
               host.architecture.name, host.architecture.label);
    print_columns(rows);
    if (!config::has_libpfm) fmt::print("This copy was built without libpfm4, which knows more names.\n");
    return 0;
}

int print_group_help(const std::vector<std::string>& groups, const std::string& architecture) {
    const config::Host host = config::host_for(architecture);
    const char* gap = "";
    for (const auto& definition : groups_or_default(groups, host)) {
        fmt::print("{}", std::exchange(gap, "\n"));
        print_title(definition, host.architecture);
        if (!definition.help.empty()) fmt::print("\n");
        if (!definition.help.empty()) print_wrapped(definition.help);
        Rows rows;
        for (const auto& event : definition.group.events) rows.push_back({event.counter, event.name});
        fmt::print("\nEvents\n");
        print_columns(rows);
        print_formulas(definition.group);
    }
    return 0;
}

int explain_groups(const std::vector<std::string>& groups, const std::string& architecture) {
    const config::Host host = config::host_for(architecture);
    config::EventResolver resolver(host);
    const char* gap = "";
    for (const auto& definition : groups_or_default(groups, host)) {
        fmt::print("{}", std::exchange(gap, "\n"));
        print_title(definition, host.architecture);
        Rows rows;
        for (const auto& event : definition.group.events) add_event_rows(rows, event, resolver);
        fmt::print("\nEvents\n");
        print_columns(rows);
        print_formulas(definition.group);
    }
    return 0;
}

}  // namespace likwid_auto::run
