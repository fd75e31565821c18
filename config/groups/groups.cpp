#include "config/groups/groups.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "config/events/event_string.h"
#include "config/events/generic_events.h"
#include "config/events/resolver.h"
#include "config/groups/arrangement.h"
#include "config/machine/shipped_data.h"
#include "profile/formula.h"
#include "support/files.h"

namespace likwid_auto::config {
namespace {

namespace fs = std::filesystem;

bool has_group_suffix(const fs::path& file) {
    const std::string suffix = upper(file.extension().string());
    return suffix == ".TXT" || suffix == ".YAML" || suffix == ".YML";
}

fs::path shipped_folder(const Settings& settings) {
    return data_directory() / (settings.columns == Columns::first_release ? "groups-1" : "groups");
}

fs::path shipped_file(std::string_view name, const Settings& settings) {
    return shipped_folder(settings) / fmt::format("{}.yaml", name);
}

/// Where LIKWID's own groups may be: in the prefix of each likwid-perfctr on the PATH, then in the usual prefixes.
std::vector<fs::path> likwid_folders(const Architecture& architecture) {
    std::vector<fs::path> folders;
    for (const fs::path entry : split(environment("PATH"), ':')) {
        std::error_code error;
        const fs::path program = fs::canonical(entry / "likwid-perfctr", error);
        if (!error && entry.is_absolute()) folders.push_back(program.parent_path().parent_path());
    }
    folders.insert(folders.end(), {"/usr/local", "/usr"});
    for (fs::path& folder : folders) folder /= "share/likwid/perfgroups/" + architecture.name;
    return folders;
}

std::vector<fs::path> user_folders(const Architecture& architecture, const Settings& settings) {
    std::vector<fs::path> folders;
    if (!settings.group_folder.empty()) folders = {fs::path(settings.group_folder) / architecture.name};
    if (environment("HOME").empty()) return folders;
    const fs::path groups = fs::path(environment("HOME")) / ".likwid/groups";
    folders.insert(folders.end(), {groups / architecture.name, groups});
    return folders;
}

/// Makes each metric n/a whose formula is unusable, and keeps the others.
void check_group(GroupDraft& draft) {
    if (draft.group.events.empty()) throw InputError(fmt::format("{}: the group has no events", draft.origin));
    for (profile::Metric& metric : draft.group.metrics) {
        try {
            profile::check_formula(metric.formula, draft.group);
        } catch (const InputError& error) {
            metric = {metric.name, no_formula, error.what()};
        }
    }
}

/// Finds groups by name, in any letter case. A folder is read only if the earlier ones lack the name.
class GroupFinder {
public:
    GroupFinder(const Architecture& architecture, const Settings& settings)
        : architecture_(architecture), settings_(settings) {}

    std::optional<GroupDraft> load(std::string_view name) {
        const std::string wanted = upper(name);
        for (const YamlGroup& group : settings_.groups) {
            if (upper(group.name) == wanted) return from_settings(group);
        }
        if (wanted == "OS") return GroupDraft{os_group()};
        while (!files_.contains(wanted) && read_more_folders()) {
        }
        if (!files_.contains(wanted)) return std::nullopt;
        GroupDraft first = load_file(files_.at(wanted).front());
        if (first.supported || !is_shipped(first.origin) || settings_.columns == Columns::first_release) return first;
        // We have no events for this CPU, but LIKWID may.
        while (read_more_folders()) {
        }
        try {
            return files_.at(wanted).size() > 1 ? load_file(files_.at(wanted)[1]) : first;
        } catch (const InputError&) {
            return first;
        }
    }

    GroupDraft load_file(const fs::path& file) {
        const std::string text = read_text_file(file, max_group_file_bytes);
        const bool shipped = is_shipped(file);
        const auto load_included = [this, shipped](const std::string& name) { return include(name, shipped); };
        const bool is_likwids = upper(file.extension().string()) == ".TXT";
        GroupDraft draft =
            is_likwids ? parse_likwid_group(text, file) : parse_yaml_group(text, file, architecture_, load_included);
        draft.group.name = file.stem();
        draft.origin = file;
        // Shipped formulas are checked by the tests instead, so that a profiled process need not load muParser.
        if (!shipped) check_group(draft);
        if (is_likwids) convert_top_down_counters(draft, settings_.under_likwid);
        return draft;
    }

    /// The last step for a group that is not just included by another.
    [[nodiscard]] GroupDefinition finished(GroupDraft draft) const {
        if (!draft.columns.empty()) arrange_like_likwid(draft, settings_.columns);
        return draft;
    }

    std::vector<std::string> names() {
        while (read_more_folders()) {
        }
        std::map<std::string, std::string> spellings{{"OS", "OS"}};
        for (const YamlGroup& group : settings_.groups) spellings.emplace(upper(group.name), group.name);
        for (const auto& [key, files] : files_) spellings.emplace(key, files.front().stem());
        std::vector<std::string> all;
        all.reserve(spellings.size());
        for (const auto& entry : spellings) all.push_back(entry.second);
        return all;
    }

private:
    [[nodiscard]] bool is_shipped(const fs::path& file) const {
        return file.parent_path() == shipped_folder(settings_);
    }

    bool read_more_folders() {
        enum Place : std::uint8_t { user, shipped, likwid };
        using Order = std::array<Place, 3>;
        const Order order = settings_.under_likwid ? Order{likwid, user, shipped} : Order{user, shipped, likwid};
        if (places_read_ == order.size()) return false;
        const Place place = order.at(places_read_++);
        for (const fs::path& folder : place == shipped  ? std::vector{shipped_folder(settings_)}
                                      : place == likwid ? likwid_folders(architecture_)
                                                        : user_folders(architecture_, settings_)) {
            for (const fs::path name : names_in(folder)) {
                const bool is_part = place == shipped && name.string().starts_with('_');  // Only for including.
                if (!has_group_suffix(name) || name.string().starts_with('.') || is_part) continue;
                files_[upper(name.stem().string())].push_back(folder / name);
            }
        }
        return true;
    }

    /// Loads an included group. A shipped group always gets the shipped one, even if the user has a group of that name.
    GroupDraft include(const std::string& name, bool by_shipped) {
        constexpr int most_includes = 32;
        if (++includes_ > most_includes) throw InputError(fmt::format("over {} includes", most_includes));
        const std::string wanted = upper(name);
        const fs::path shipped = shipped_file(wanted, settings_);
        // A name that is already being included means the shipped group, so that a user's FLOPS_DP can extend ours.
        const bool circular = !including_.insert(wanted).second;
        std::error_code ignored;
        if (circular && !exists(shipped, ignored)) throw InputError(fmt::format("{} includes itself", in_quotes(name)));
        auto draft = by_shipped || circular ? load_file(shipped) : load(name);
        if (!draft) throw InputError(fmt::format("there is no group {} to include", in_quotes(name)));
        if (!circular) including_.erase(wanted);
        if (!by_shipped && is_shipped(draft->origin)) drop_likwid_extras(*draft);
        return std::move(*draft);
    }

    static GroupDraft from_settings(const YamlGroup& group) {
        GroupDraft draft;
        draft.group.name = group.name;
        draft.group.description = group.description;
        draft.origin = group.origin;
        try {
            for (const auto& [counter, name] : group.events) draft.add_event({name, counter, false, {}});
            for (const auto& [name, formula] : group.metrics) draft.add_metric({name, formula});
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", group.origin, error.what()));
        }
        check_group(draft);
        return draft;
    }

    const Architecture& architecture_;
    const Settings& settings_;
    std::map<std::string, std::vector<fs::path>> files_;  // By name in capitals, in the order of the search.
    std::size_t places_read_ = 0;
    std::set<std::string> including_;
    int includes_ = 0;
};

/// likwid-perfctr adds Intel's fixed counters to a custom set, and expects their columns in the marker file.
void append_fixed_events(profile::Group& group, const Architecture& architecture) {
    if (!architecture.in_family("intel")) return;
    std::vector<const char*> fixed{"INSTR_RETIRED_ANY", "CPU_CLK_UNHALTED_CORE", "CPU_CLK_UNHALTED_REF"};
    if (architecture.in_family("intel_slots")) fixed.push_back("TOPDOWN_SLOTS");
    for (std::size_t number = 0; number < fixed.size(); ++number) {
        const std::string counter = fmt::format("FIXC{}", number);
        const auto uses_it = [&](const auto& event) { return upper(event.counter).starts_with(counter); };
        if (std::ranges::none_of(group.events, uses_it))
            group.events.push_back({fixed[number], counter, false, {}, {}, true});
    }
}

GroupDefinition custom_group(std::string_view events, const Architecture& architecture, const Settings& settings) {
    GroupDefinition custom;
    try {
        custom.group = {"Custom", "", parse_event_string(events), {}};
        for (const auto item : split(events, ',')) {
            std::error_code ignored;
            if (item != "OS" && !exists(shipped_file(item, settings), ignored)) continue;
            throw InputError(
                fmt::format("{} is a group, and commas join events; join groups with '|', or repeat -g", item));
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", in_quotes(events), error.what()));
    }
    if (settings.under_likwid || settings.stands_in_for_likwid) append_fixed_events(custom.group, architecture);
    if (custom.group.events.size() > core::max_events) custom.group.events.resize(core::max_events);
    return custom;
}

[[noreturn]] void refuse_group(std::string_view name, std::vector<std::string> valid) {
    for (const GenericEvent& event : generic_events()) valid.push_back(event.name);
    throw InputError(fmt::format("unknown group or event {}; did you mean {}? 'likwid-auto -a' lists the groups",
                                 in_quotes(name), nearest(name, valid)));
}

}  // namespace

void GroupDraft::add_event(const profile::Event& event) {
    const auto bare = [](const profile::Event& of) { return upper(split(of.counter, ':').front()); };
    if (event.name.empty() || bare(event).empty()) throw InputError("an event needs a counter and a name");
    const auto same = std::ranges::find(group.events, bare(event), bare);
    if (same != group.events.end()) {
        if (same->name == event.name && same->counter == event.counter) return;
        throw InputError(fmt::format("the counter {} is used twice", in_quotes(bare(event))));
    }
    if (group.events.size() == core::max_events) throw InputError(fmt::format("over {} events", core::max_events));
    group.events.push_back(event);
}

void GroupDraft::add_metric(const profile::Metric& metric) {
    const auto is_same = [&](const profile::Metric& known) {
        return known.name == metric.name && known.formula == metric.formula;
    };
    if (std::ranges::any_of(group.metrics, is_same)) return;
    if (group.metrics.size() == max_metrics) throw InputError(fmt::format("over {} metrics", max_metrics));
    group.metrics.push_back(metric);
}

GroupDefinition load_group(std::string_view request, const Architecture& architecture, const Settings& settings) {
    request = trim(request);
    GroupFinder finder(architecture, settings);
    if (has_group_suffix(request)) return finder.finished(finder.load_file(request));
    const bool is_event = request.find_first_of(":,/") != std::string_view::npos ||
                          std::ranges::count(generic_events(), request, &GenericEvent::name) > 0;
    if (!is_event) {
        if (auto draft = finder.load(request)) return finder.finished(std::move(*draft));
        // As in LIKWID, a plain word is taken for a group. A '-' or '.' shows that an event was meant.
        const bool plain_word = request.find_first_of("-.") == std::string_view::npos;
        if (plain_word && !EventResolver(host_for(architecture.name)).knows(request)) {
            refuse_group(request, finder.names());
        }
    }
    return custom_group(request, architecture, settings);
}

std::vector<std::string> bad_metrics(const GroupDefinition& definition) {
    std::vector<std::string> messages;
    for (const profile::Metric& metric : definition.group.metrics) {
        if (metric.unavailable.empty()) continue;
        messages.push_back(fmt::format("{}: the metric {} will be n/a: {}", definition.origin, in_quotes(metric.name),
                                       metric.unavailable));
    }
    return messages;
}

GroupListing list_groups(const Architecture& architecture, const Settings& settings) {
    GroupListing listing;
    for (const auto& name : GroupFinder(architecture, settings).names()) {
        try {
            GroupFinder finder(architecture, settings);
            auto draft = finder.load(name);
            if (draft && draft->supported) listing.groups.push_back(finder.finished(std::move(*draft)));
        } catch (const InputError& error) {
            listing.problems.emplace_back(error.what());
        }
    }
    return listing;
}

GroupDefinition os_group() {
    GroupDefinition os;
    os.group = {
        "OS",
        "CPU time, page faults and context switches; needs no hardware counters",
        {{"task-clock", "SW0", false, {}}, {"page-faults", "SW1", false, {}}, {"context-switches", "SW2", false, {}}},
        {}};
    os.help = "task-clock is the time on a CPU, in nanoseconds. Page faults are those taken in user mode.";
    return os;
}

GroupDefinition default_group() {
    GroupDefinition all = os_group();
    all.group.events.push_back({"cycles", "PMC0", false, {}});
    all.group.events.push_back({"instructions", "PMC1", false, {}});
    all.group.metrics.push_back({"CPI", "PMC0/PMC1"});
    return all;
}

}  // namespace likwid_auto::config
