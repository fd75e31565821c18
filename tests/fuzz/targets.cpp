// libFuzzer targets for every parser of users' text, and for the record. FUZZ_TARGET chooses one: see scripts/fuzz.
// A parser may refuse its input with InputError. Any other exception, and any broken property, is a finding.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "config/events/event_string.h"
#include "config/events/resolver.h"
#include "config/groups/group_files.h"
#include "config/machine/cpu_expression.h"
#include "config/settings/settings_reader.h"
#include "core/record/plan.h"
#include "profile/formula.h"
#include "profile/marker_file.h"
#include "profile/profile_file.h"
#include "profile/trace_file.h"
#include "support/text.h"
#include "tests/collector/made_record.h"

namespace likwid_auto::fuzz {
namespace {

void require(bool property) {
    if (!property) std::abort();
}

void cpu_expression(std::string_view text) {
    static const std::vector<int> mask = {1, 2, 3, 4, 5, 9, 10};
    static const config::Topology topology = [] {
        setenv("HWLOC_SYNTHETIC", "pack:3 [numa] l3:2 core:2 pu:2", 1);
        config::Topology machine = config::load_topology(config::Discovery::quick);
        machine.restrict_to(mask);
        return machine;
    }();
    const auto numbers = text.size() % 2 == 0 ? config::PlainNumbers::os : config::PlainNumbers::logical_in_mask;
    const auto cpus = config::resolve_cpus(text, topology, numbers).cpus;
    require(!cpus.empty() && cpus.size() <= core::max_cpus);
    require(std::ranges::all_of(cpus, [](int cpu) { return std::ranges::count(mask, cpu) == 1; }));
}

void event_string(std::string_view text) {
    static config::EventResolver resolver(config::host_for("SPR"));
    const auto events = config::parse_event_string(text);
    require(!events.empty() && events.size() <= core::max_events);
    for (const auto& event : events) {
        core::Encoding encoding;
        config::apply_counter_options(encoding, event.counter, true);
        // Any other unknown name is compared with thousands of known ones, which would starve the parsers.
        if (!event.name.starts_with("cpu/") || !event.name.ends_with('/')) continue;
        const config::ResolvedEvent resolved = resolver.resolve(event);
        require(resolved.source != core::Source::unavailable || !resolved.unavailable.empty());
    }
}

void evaluate(const profile::Group& group) {
    require(group.events.size() <= core::max_events);
    const std::vector<profile::Count> counts(group.events.size(), {3.0});
    require(profile::GroupFormulas(group).evaluate(counts, 2, {}).size() == group.metrics.size());
}

void likwid_group(std::string_view text) { evaluate(config::parse_likwid_group(text, "G.txt").group); }

void yaml_group(std::string_view text) {
    static const config::Architecture architecture = config::find_architecture("zen4");
    const auto include = [](const std::string&) {
        return config::parse_likwid_group("EVENTSET\nPMC0 cycles\n", "I.txt");
    };
    evaluate(config::parse_yaml_group(text, "G.yaml", architecture, include).group);
}

void yaml(std::string_view text) {
    config::ReadSettings read;
    config::apply_yaml(read, text, "f");
    require(std::ranges::all_of(read.problems, [](const std::string& problem) { return problem.starts_with("f:"); }));
    require(read.settings.callers <= 8 && read.settings.checkpoint_s >= 0 && !read.settings.output.empty());
}

void marker_file(std::string_view text) {
    const profile::MarkerFile file = profile::parse_marker_file(text, "f");
    for (const auto& region : file.regions) {
        for (const auto& row : region.rows) require(row.cpu >= 0 && row.values.size() == region.rows[0].values.size());
    }
}

void stored_profile(std::string_view text) {
    const profile::Profile read = profile::parse_profile(text, "f");
    for (const auto& region : read.regions) {
        for (const auto& row : region.threads) require(row.events.size() == read.groups.at(region.group).events.size());
    }
    try {
        const std::string written = profile::to_json(read);
        require(profile::to_json(profile::parse_profile(written, "f")) == written);
    } catch (const InputError&) {
        require(false);  // What was read and written must be readable.
    }
}

void trace(std::string_view blocks) {
    static const int fd = memfd_create("trace", 0);
    const std::string path = fmt::format("/proc/self/fd/{}", fd);
    std::ofstream(path, std::ios::binary) << profile::trace_header("t") << blocks;
    profile::TraceReader reader(path, "t");
    for (profile::TraceBlock block; reader.next(block);)
        require(block.track < core::TraceRing::most_rings &&
                std::ranges::is_sorted(block.events, {}, &core::TraceEvent::ticks));
}

void record(std::string_view scribbles) try { test::survive_scribbles(scribbles); } catch (const InputError&) {
    require(false);  // The collector must never write a file that the report refuses.
}

const std::map<std::string_view, void (*)(std::string_view)> targets = {
    {"cpu_expression", cpu_expression},
    {"event_string", event_string},
    {"likwid_group", likwid_group},
    {"yaml_group", yaml_group},
    {"yaml", yaml},
    {"marker_file", marker_file},
    {"profile", stored_profile},
    {"trace", trace},
    {"record", record},
};

}  // namespace
}  // namespace likwid_auto::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const char* const name = std::getenv("FUZZ_TARGET");
    static const auto target = likwid_auto::fuzz::targets.at(name != nullptr ? name : "");
    try {
        target({data, size});
    } catch (const likwid_auto::InputError& refusal) {
        likwid_auto::fuzz::require(*refusal.what() != '\0');
    }
    return 0;
}
