#include "config/events/resolver.h"

#include <algorithm>
#include <map>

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

/// Which of LIKWID's units the PMU with this place among the `count` of its socket belongs to.
std::size_t unit_of(const Pmu& pmu, std::size_t place, std::size_t count, const Architecture& architecture) {
    if (pmu.name.starts_with("uncore_imc_free_running")) return 0;  // LIKWID has one unit for all of a client's memory.
    // Each of Ice Lake's four controllers has three PMUs. Two of them are its channels, and the third reads 0.
    if (architecture.in_family("ICX") && pmu.name.starts_with("uncore_imc") && count == 12)
        return place / 3 * 2 + std::min<std::size_t>(place % 3, 1);
    return place;
}

/// Writes the separators of all notations alike: EVENT.UMASK, EVENT:UMASK and EVENT_UMASK.
std::string plain_name(std::string_view name) {
    std::string plain = upper(name);
    std::ranges::replace_if(
        plain, [](char letter) { return letter == '.' || letter == ':'; }, '_');
    return plain;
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
        auto resolved = by_any_name(name, event.counter);
        if (!resolved) throw InputError(unknown_name(name));
        if (resolved->source == Source::task_clock || resolved->source == Source::context_switches) return *resolved;
        for (PmuEvent& part : resolved->parts) {
            apply_modifiers(part.encoding, modifiers);
            apply_counter_options(part.encoding, event.counter, !host_.architecture.in_family("arm"));
            const bool in_kernel = !part.encoding.exclude_kernel;
            if (resolved->source == Source::page_faults && in_kernel) resolved->source = Source::thread_counter;
        }
        const bool has_units = resolved->source == Source::socket_counter && resolved->unavailable.empty();
        if (const auto unit = has_units ? unit_of_counter(event.counter) : std::nullopt) select_unit(*resolved, *unit);
        return *resolved;
    } catch (const InputError& error) {
        return {Source::unavailable, {}, error.what()};
    }
}

/// Keeps only the PMUs of that unit of each socket: MBOX2C0 means the third memory channel. Intel has one PMU for a
/// channel of all sockets, and AMD one for each socket's. A channel that is not there reads 0, as it has no traffic.
void EventResolver::select_unit(ResolvedEvent& event, std::size_t unit) const {
    std::map<int, std::vector<PmuEvent>> by_socket;
    for (PmuEvent& part : std::exchange(event.parts, {})) {
        const int socket = part.pmu.cpus.empty() ? 0 : socket_of(host_.root, part.pmu.cpus.front());
        by_socket[socket].push_back(std::move(part));
    }
    for (const auto& [socket, parts] : by_socket) {
        for (std::size_t place = 0; place < parts.size(); ++place) {
            if (unit_of(parts[place].pmu, place, parts.size(), host_.architecture) == unit)
                event.parts.push_back(parts[place]);
        }
    }
    if (event.parts.empty()) event.source = Source::zero;
}

bool EventResolver::knows(std::string_view name) {
    try {
        return by_any_name(name, "").has_value();
    } catch (const InputError&) {
        return false;
    }
}

/// Tries each notation in turn, the cheapest to look up first.
std::optional<ResolvedEvent> EventResolver::by_any_name(std::string_view name, std::string_view counter) {
    if (name.size() > longest_event_name) {
        throw InputError(fmt::format("an event's name has at most {} characters", longest_event_name));
    }
    if (auto found = by_perf_syntax(name)) return found;
    if (auto found = by_alias(name, counter)) return found;
    if (auto found = by_sysfs_name(name)) return found;
    // Do not ask libpfm4 about a socket-wide counter: it might return a core event of the same name.
    return is_socket_counter_name(counter) ? std::nullopt : by_libpfm(name);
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

/// One name can stand for events of several PMUs, as CAS_COUNT_RD does for DDR and HBM. The counter's kind chooses.
std::optional<ResolvedEvent> EventResolver::by_alias(std::string_view name, std::string_view counter) {
    const std::string wanted = plain_name(name);
    const std::string_view pmu = pmu_of_counter(counter);
    const Alias* misfit = nullptr;
    for (const bool by_kernel_name : {false, true}) {
        for (const Alias& alias : aliases()) {
            const std::string& known = by_kernel_name ? alias.kernel_name : alias.name;
            if (known.empty() || known.size() != wanted.size() || plain_name(known) != wanted) continue;
            const bool fits = !is_socket_counter_name(counter) || alias.target == "none" ||
                              (!pmu.empty() && alias.target.starts_with(pmu));
            if (fits) return from_alias(alias);
            misfit = &alias;
        }
    }
    if (misfit == nullptr) return std::nullopt;
    throw InputError(fmt::format("it is known only as {}, which is no event of the unit that has the counter {}",
                                 misfit->target, counter));
}

ResolvedEvent EventResolver::from_alias(const Alias& alias) {
    if (alias.target == "zero") return {Source::zero, {}, {}};
    if (alias.target == "none") throw InputError("perf_event has no such event on this CPU");
    auto resolved = by_perf_syntax(alias.target);
    if (!resolved)
        throw InputError(fmt::format("its table gives {}, which is not in perf's syntax", in_quotes(alias.target)));
    resolved->documented = alias.documented;
    const auto is_p_core = [](const PmuEvent& part) { return part.pmu.name == "cpu_core" || part.pmu.name == "cpu"; };
    if (alias.on_p_cores) std::erase_if(resolved->parts, std::not_fn(is_p_core));
    if (alias.on_p_cores && resolved->parts.empty()) throw InputError("only P cores have it, and none is online");
    const auto lacked = [&](const PmuEvent& part) { return arm_core_lacks(part, alias.name); };
    if (std::ranges::any_of(resolved->parts, lacked))
        resolved->unavailable = "this core does not implement it; 'likwid-auto -e' lists the events";
    return *resolved;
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
    auto encoding = libpfm_encoding(host_, std::string(name));
    if (!encoding) encoding = libpfm_encoding_of_likwid_name(host_, std::string(name));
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
        const std::string remark = alias.documented ? alias.kernel_name : "undocumented";
        if (alias.target != "none") events.push_back({alias.name, "alias", fmt::format("{} {}", alias.target, remark)});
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
    return fmt::format("unknown event on {}; the nearest valid name is '{}', and 'likwid-auto -e' lists them all{}",
                       host_.architecture.name, nearest(name, all_names_),
                       has_libpfm ? "" : "; this copy was built without libpfm4, which knows more names");
}

}  // namespace likwid_auto::config
