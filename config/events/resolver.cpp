#include "config/events/resolver.h"

#include <algorithm>

#include "config/events/event_string.h"
#include "config/events/generic_events.h"
#include "config/events/libpfm.h"
#include "config/events/remedies.h"
#include "config/machine/machine.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using core::Source;

constexpr std::size_t longest_event_name = 512;

Pmu absent_pmu(std::string_view name) {
    const bool core = name == "cpu";
    return {std::string(name), {}, core ? std::uint32_t{PERF_TYPE_RAW} : std::uint32_t{PERF_TYPE_MAX}, core, {}};
}

ResolvedEvent software_event(const GenericEvent& event) {
    return {event.source, {{Pmu{"software", {}, PERF_TYPE_SOFTWARE, false, {}}, event.encoding}}, {}};
}

/// Takes perf's :u, :k or :uk off the name. After pmu/.../ the colon is optional.
std::string_view take_modifiers(std::string_view& name) {
    const auto cut = name.find_last_of(":/");
    if (cut == std::string_view::npos) return {};
    const auto modifiers = name.substr(cut + 1);
    if (modifiers.empty() || modifiers.find_first_not_of("uk") != std::string_view::npos) return {};
    std::string_view rest = name.substr(0, name[cut] == '/' ? cut + 1 : cut);
    const bool chained = rest.ends_with(":u") || rest.ends_with(":k");  // libpfm4 writes :u:k.
    const auto all = chained ? name.substr(rest.size() - 1) : modifiers;
    name = chained ? rest.substr(0, rest.size() - 2) : rest;
    return all;
}

void apply_modifiers(core::Encoding& encoding, std::string_view modifiers) {
    if (modifiers.empty()) return;
    const bool counts_kernel = modifiers.find('k') != std::string_view::npos;
    if (encoding.type == PERF_TYPE_SOFTWARE && !encoding.exclude_kernel && !counts_kernel) {
        throw InputError("it happens only in the kernel, and would read 0; leave out ':u'");
    }
    encoding.exclude_user = modifiers.find('u') == std::string_view::npos;
    encoding.exclude_kernel = !counts_kernel;
}

/// Keeps only the PMU instance that the counter's name selects: MBOX2C0 means the third memory channel. A channel that
/// the machine lacks reads 0, since it carries no traffic.
void select_instance(ResolvedEvent& event, std::string_view counter) {
    const std::string name = upper(counter);
    const bool per_instance = name.find("BOX") == 1 || name.starts_with("UMC");
    const auto digits = name.find_first_of("0123456789");
    const auto suffix = name.find_first_not_of("0123456789", digits);
    if (!per_instance || suffix == std::string::npos || name[suffix] == ':' || !event.unavailable.empty()) return;
    const auto instance = parse_event_number(std::string_view(name).substr(digits, suffix - digits));
    event = instance < event.parts.size() ? ResolvedEvent{event.source, {event.parts[instance]}, {}}
                                          : ResolvedEvent{Source::zero, {}, {}};
}

/// An Arm core opens an event that it does not implement, and counts 0. The kernel lists in sysfs the common events
/// that are implemented, so such an event is missing if it is not listed.
bool arm_core_lacks(const PmuEvent& event, std::string_view name) {
    constexpr std::uint64_t first_unlisted_code = 0x40;
    const core::Encoding& encoding = event.encoding;
    const bool common =
        encoding.type != PERF_TYPE_HARDWARE && encoding.config > 0 && encoding.config < first_unlisted_code;
    return event.pmu.name.starts_with("armv") && common && !has_event(event.pmu.directory, name);
}

}  // namespace

EventResolver::EventResolver(Host host) : host_(std::move(host)) {}

const std::vector<Pmu>& EventResolver::cores() {
    if (!cores_) cores_ = core_pmus(host_.root);
    return *cores_;
}

const std::vector<Alias>& EventResolver::aliases() {
    if (!aliases_) aliases_ = load_aliases(host_.architecture);
    return *aliases_;
}

ResolvedEvent EventResolver::resolve(const profile::Event& event) {
    if (!event.unavailable.empty()) return {Source::unavailable, {}, event.unavailable};
    try {
        std::string_view name = event.name;
        const auto modifiers = take_modifiers(name);
        auto resolved = by_any_name(name, !is_socket_counter_name(event.counter));
        if (!resolved) throw InputError(unknown_name(name));
        if (resolved->source == Source::task_clock || resolved->source == Source::context_switches) return *resolved;
        for (PmuEvent& part : resolved->parts) {
            apply_modifiers(part.encoding, modifiers);
            apply_counter_options(part.encoding, event.counter, !host_.architecture.in_family("arm"));
            const bool in_kernel = !part.encoding.exclude_kernel;
            if (resolved->source == Source::page_faults && in_kernel) resolved->source = Source::thread_counter;
        }
        if (resolved->source == Source::socket_counter) select_instance(*resolved, event.counter);
        return *resolved;
    } catch (const InputError& error) {
        return {Source::unavailable, {}, error.what()};
    }
}

bool EventResolver::knows(std::string_view name) {
    try {
        return by_any_name(name, true).has_value();
    } catch (const InputError&) {
        return false;
    }
}

/// Tries each notation in turn, the cheapest to look up first.
std::optional<ResolvedEvent> EventResolver::by_any_name(std::string_view name, bool core_counter) {
    if (name.size() > longest_event_name) {
        throw InputError(fmt::format("an event's name has at most {} characters", longest_event_name));
    }
    if (auto found = by_perf_syntax(name)) return found;
    if (auto found = by_alias(name)) return found;
    if (auto found = by_sysfs_name(name)) return found;
    // Do not ask libpfm4 about a socket-wide counter: it might return a core event of the same name.
    return core_counter ? by_libpfm(name) : std::nullopt;
}

std::optional<ResolvedEvent> EventResolver::by_perf_syntax(std::string_view name) {
    if (const auto slash = name.find('/'); slash != std::string_view::npos) {
        if (name.rfind('/') != name.size() - 1 || std::ranges::count(name, '/') != 2) {
            throw InputError("write it as pmu/field=value,.../ or pmu/name/, with at most u and k after it");
        }
        return on_pmu(trim(name.substr(0, slash)), name.substr(slash + 1, name.size() - slash - 2));
    }
    const std::string wanted = upper(name);
    for (const GenericEvent& event : generic_events()) {
        if (upper(event.name) != wanted) continue;
        return event.encoding.type == PERF_TYPE_SOFTWARE ? software_event(event) : on_every_core(event.encoding);
    }
    if (wanted.starts_with('R')) {
        const auto code = parse_number<std::uint64_t>(name.substr(wanted.starts_with("R0X") ? 3 : 1), 16);
        if (code) return on_every_core({.type = PERF_TYPE_RAW, .config = *code});
    }
    return std::nullopt;
}

std::optional<ResolvedEvent> EventResolver::by_alias(std::string_view name) {
    const auto alias = std::ranges::find_if(aliases(), [wanted = upper(name)](const Alias& known) {
        return known.name == wanted || (!wanted.empty() && upper(known.kernel_name) == wanted);
    });
    if (alias == aliases().end()) return std::nullopt;
    if (alias->target == "zero") return ResolvedEvent{Source::zero, {}, {}};
    auto resolved = by_perf_syntax(alias->target);
    const auto lacked = [&](const PmuEvent& part) { return arm_core_lacks(part, alias->name); };
    if (resolved && std::ranges::any_of(resolved->parts, lacked)) {
        resolved->unavailable = "this core does not implement it; 'likwid-auto -e' lists the events";
    }
    return resolved;
}

std::optional<ResolvedEvent> EventResolver::by_sysfs_name(std::string_view name) {
    const auto has_it = [name](const Pmu& pmu) { return has_event(pmu.directory, name); };
    if (!cores().empty() && std::ranges::all_of(cores(), has_it)) return on_pmu("cpu", name);
    // sysfs names are in lower case, so a name in capitals need not be looked for in hundreds of PMUs.
    if (name == upper(name)) return std::nullopt;
    for (const auto& pmu : pmu_names(host_.root)) {
        if (has_event(pmu_directory(host_.root, pmu), name)) return on_pmu(without_instance(pmu), name);
    }
    return std::nullopt;
}

std::optional<ResolvedEvent> EventResolver::by_libpfm(std::string_view name) {
    // LIKWID joins an event and its unit mask with '_'. Try the longest event name first.
    auto encoding = libpfm_encoding(host_, std::string(name));
    for (auto at = name.rfind('_'); !encoding && at != std::string_view::npos && at > 0; at = name.rfind('_', at - 1)) {
        encoding = libpfm_encoding(host_, std::string(name).replace(at, 1, ":"));
    }
    if (!encoding) return std::nullopt;
    for (const GenericEvent& event : generic_events()) {
        if (event.encoding.type == encoding->type && event.encoding.config == encoding->config) {
            return by_perf_syntax(event.name);
        }
    }
    if (encoding->type == PERF_TYPE_RAW && cores().size() < 2) return on_every_core(*encoding);
    for (const auto& pmu : pmu_names(host_.root)) {
        if (first_line(pmu_directory(host_.root, pmu) / "type") != std::to_string(encoding->type)) continue;
        return on_pmu(pmu, fmt::format("config={},config1={},config2={}", encoding->config, encoding->config1,
                                       encoding->config2));
    }
    throw InputError("libpfm4 knows it, but the kernel lists no PMU for it");
}

ResolvedEvent EventResolver::on_every_core(core::Encoding encoding) {
    encoding.user_read = true;
    if (cores().empty()) return {Source::thread_counter, {{absent_pmu("cpu"), encoding}}, {}};
    ResolvedEvent resolved{Source::thread_counter, {}, {}};
    for (const Pmu& pmu : cores()) {
        PmuEvent& part = resolved.parts.emplace_back(PmuEvent{pmu, encoding});
        if (cores().size() == 1) break;
        // On a hybrid CPU a generic event names its PMU in the upper half of `config`.
        if (encoding.type == PERF_TYPE_RAW) {
            part.encoding.type = pmu.type;
        } else {
            part.encoding.config |= std::uint64_t{pmu.type} << 32;
        }
    }
    return resolved;
}

ResolvedEvent EventResolver::on_pmu(std::string_view pmu, std::string_view terms) {
    const bool any_core = upper(pmu) == "CPU";
    auto instances = any_core ? cores() : find_pmus(host_.root, pmu);
    if (instances.empty() && any_core) instances = {absent_pmu("cpu")};
    if (instances.empty()) {
        ResolvedEvent missing{
            pmu == "msr" ? Source::thread_counter : Source::socket_counter, {}, why_pmu_is_missing(pmu)};
        if (terms.starts_with("config=")) {
            missing.parts = {encode_terms(absent_pmu(pmu), terms.substr(0, terms.find(',')))};
        }
        return missing;
    }
    ResolvedEvent resolved{instances.front().cpus.empty() ? Source::thread_counter : Source::socket_counter, {}, {}};
    for (const Pmu& instance : instances) resolved.parts.push_back(encode_terms(instance, terms));
    return resolved;
}

std::vector<EventResolver::Listed> EventResolver::list() {
    std::vector<Listed> events;
    for (const GenericEvent& event : generic_events()) {
        events.push_back({event.name, "perf", event.encoding.type == PERF_TYPE_SOFTWARE ? "software" : "hardware"});
    }
    for (const Alias& alias : aliases()) {
        if (std::ranges::count(events, alias.name, &Listed::name) > 0) continue;
        events.push_back({alias.name, "alias", fmt::format("{} {}", alias.target, alias.kernel_name)});
    }
    for (const auto& name : pmu_names(host_.root)) {
        const auto folder = pmu_directory(host_.root, name);
        for (const auto& event : named_events({name, folder, 0, false, {}})) {
            events.push_back({fmt::format("{}/{}/", name, event), "sysfs", first_line(folder / "events" / event)});
        }
    }
    for (auto& [name, description] : libpfm_events(host_)) events.push_back({name, "libpfm4", description});
    return events;
}

std::string EventResolver::unknown_name(std::string_view name) {
    if (all_names_.empty()) {
        for (const Listed& event : list()) all_names_.push_back(event.name);
    }
    return fmt::format("unknown event on {}; the nearest valid name is '{}', and 'likwid-auto -e' lists them all",
                       host_.architecture.name, nearest(name, all_names_));
}

}  // namespace likwid_auto::config
