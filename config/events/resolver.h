// From an event's name to its perf encoding. Nothing is opened here.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/events/aliases.h"
#include "config/events/host.h"
#include "config/events/pmu.h"
#include "profile/profile.h"

namespace likwid_auto::config {

struct ResolvedEvent {
    core::Source source = core::Source::unavailable;
    /// The counts of all parts are added up. A thread counter has one part for each kind of core. A socket counter has
    /// one for each instance of its PMU, to be opened with pid -1 on each of `pmu.cpus`. For the RAPL events
    /// (PWR_*_ENERGY), the scale converts counts to joules.
    std::vector<PmuEvent> parts;
    std::string unavailable;  // The cause and the remedy. `parts` may still say what would have been opened.
    bool documented = true;   // False if the vendor's tables lack its code.
};

class EventResolver {
public:
    explicit EventResolver(Host host);

    /// Uses the event's name, and the LIKWID options of its counter. Never throws for a bad name.
    [[nodiscard]] ResolvedEvent resolve(const profile::Event& event);

    /// Whether the name is an event of any kind, even if this machine cannot count it.
    [[nodiscard]] bool knows(std::string_view name);

    struct Listed {
        std::string name;
        std::string origin;  // perf, alias, sysfs or libpfm4.
        std::string detail;
    };
    [[nodiscard]] std::vector<Listed> list();

    [[nodiscard]] const std::vector<Pmu>& cores();

private:
    std::optional<ResolvedEvent> by_any_name(std::string_view name, std::string_view counter);
    std::optional<ResolvedEvent> by_perf_syntax(std::string_view name);
    std::optional<ResolvedEvent> by_alias(std::string_view name, std::string_view counter);
    ResolvedEvent from_alias(const Alias& alias);
    std::optional<ResolvedEvent> by_sysfs_name(std::string_view name);
    std::optional<ResolvedEvent> by_libpfm(std::string_view name);
    ResolvedEvent on_every_core(core::Encoding encoding);
    ResolvedEvent on_pmu(std::string_view pmu, std::string_view terms);
    void select_unit(ResolvedEvent& event, std::size_t unit) const;
    std::string unknown_name(std::string_view name);
    const std::vector<Alias>& aliases();

    Host host_;
    std::optional<std::vector<Pmu>> cores_;
    std::optional<std::vector<Alias>> aliases_;
    std::vector<std::string> all_names_;
};

}  // namespace likwid_auto::config
