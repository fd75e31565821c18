#include "config/settings/setting_keys.h"

#include <algorithm>
#include <array>
#include <climits>
#include <set>

#include "core/record/flag.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using NodeKind = YamlNode::Kind;

const std::string& scalar_of(const YamlNode& node) {
    if (node.kind == NodeKind::scalar) return node.text;
    if (node.kind == NodeKind::nothing) throw InputError(fmt::format("the value on line {} is missing", node.line));
    throw InputError(node.kind == NodeKind::list ? "expected one value, not a list"
                                                 : "expected a value, not keys; put text with \": \" in quotes");
}

/// A list's items, or a scalar's pieces between any of the separators.
std::vector<std::string> items_of(const YamlNode& node, std::string_view separators) {
    std::vector<std::string> items;
    if (node.kind == NodeKind::list) {
        for (const auto& item : node.children) items.push_back(scalar_of(item));
    } else {
        std::string text = scalar_of(node);
        const auto separates = [&](char letter) { return separators.find(letter) != std::string_view::npos; };
        std::ranges::replace_if(text, separates, separators.front());
        for (const auto piece : split(text, separators.front())) items.emplace_back(piece);
    }
    std::erase(items, "");
    return items;
}

template <bool Settings::*field>
void set_flag(Settings& settings, const SettingValue& value) {
    const std::optional<bool> on = core::parse_flag(scalar_of(value.node));
    if (!on) throw InputError(fmt::format("{} is neither true nor false", in_quotes(value.node.text)));
    settings.*field = *on;
}

template <unsigned Settings::*field, unsigned most>
void set_level(Settings& settings, const SettingValue& value) {
    const auto level = parse_number<unsigned>(scalar_of(value.node));
    if (!level || *level > most) {
        throw InputError(fmt::format("{} is not a whole number from 0 to {}", in_quotes(value.node.text), most));
    }
    settings.*field = *level;
}

template <std::vector<std::string> Settings::*field>
void set_patterns(Settings& settings, const SettingValue& value) {
    settings.*field = items_of(value.node, ",|");
}

void set_threads(Settings& settings, const SettingValue& value) {
    settings.threads = value.node.kind == NodeKind::list ? fmt::to_string(fmt::join(items_of(value.node, ","), ","))
                                                         : scalar_of(value.node);
    settings.threads_origin = value.origin;
}

void set_events(Settings& settings, const SettingValue& value) {
    settings.events = items_of(value.node, "|");
    settings.events_origin = value.origin;
}

void set_output(Settings& settings, const SettingValue& value) {
    const std::string& name = scalar_of(value.node);
    const std::string_view last = std::string_view(name).substr(name.rfind('/') + 1);
    if (last.empty() || last == "." || last == "..") {
        throw InputError(fmt::format("{} names no file; end it with a name such as run-%p.txt", in_quotes(name)));
    }
    if (name.size() >= PATH_MAX) throw InputError(fmt::format("the path is longer than {} bytes", PATH_MAX - 1));
    check_placeholders(name, "ehprj");
    settings.output = name;
}

void set_skip(Settings& settings, const SettingValue& value) {
    const std::string digits = upper(scalar_of(value.node));
    const auto mask = parse_number<std::uint64_t>(digits.substr(digits.starts_with("0X") ? 2 : 0), 16);
    if (!mask) {
        throw InputError(in_quotes(value.node.text) + " is not a hexadecimal mask of up to 64 bits, such as 0x1");
    }
    settings.skip = *mask;
}

void set_silent(Settings& settings, const SettingValue& value) {
    if (!value.file.empty()) return set_flag<&Settings::silent>(settings, value);
    settings.silent = true;  // As in LIKWID, any value of LIKWID_SILENT turns it on.
}

void set_checkpoint(Settings& settings, const SettingValue& value) {
    constexpr double shortest_s = 0.01;
    constexpr double longest_s = 1e6;
    const auto seconds = parse_number<double>(scalar_of(value.node));
    if (!seconds || !(*seconds == 0 || (*seconds >= shortest_s && *seconds <= longest_s))) {
        throw InputError(fmt::format("{} is not a number of seconds from {} to {}, or 0 for no checkpoints",
                                     in_quotes(value.node.text), shortest_s, longest_s));
    }
    settings.checkpoint_s = *seconds;
}

void set_sampling(Settings& settings, const SettingValue& value) {
    constexpr unsigned fastest_hz = 10'000;
    const std::string& text = scalar_of(value.node);
    const auto rate = parse_number<unsigned>(text);
    const std::optional<bool> on = rate ? std::nullopt : core::parse_flag(text);
    if (!on && !(rate && *rate <= fastest_hz)) {
        throw InputError(fmt::format("{} is not a whole number of samples per second up to {}, or 0 for none",
                                     in_quotes(text), fastest_hz));
    }
    settings.sampling_hz = on == false ? 0 : rate;
}

void set_trace_limit(Settings& settings, const SettingValue& value) {
    constexpr unsigned most_mib = 4096;
    const auto mib = parse_number<unsigned>(scalar_of(value.node));
    if (!mib || *mib == 0 || *mib > most_mib)
        throw InputError(
            fmt::format("{} is not a whole number of MiB from 1 to {}", in_quotes(value.node.text), most_mib));
    settings.trace_limit_mib = *mib;
}

const std::vector<YamlNode>& entries_of(const YamlNode& node, std::string_view form) {
    if (node.kind != NodeKind::map) throw InputError(fmt::format("expected \"{}\" under line {}", form, node.line));
    std::set<std::string> seen;
    for (const auto& entry : node.children) {
        if (!seen.insert(upper(entry.key)).second) {
            throw InputError(fmt::format("{} is repeated on line {}; keep one", in_quotes(entry.key), entry.line));
        }
    }
    return node.children;
}

std::vector<std::pair<std::string, std::string>> pairs_of(const YamlNode& node, std::string_view form) {
    std::vector<std::pair<std::string, std::string>> pairs;
    for (const auto& entry : entries_of(node, form)) pairs.emplace_back(entry.key, scalar_of(entry));
    return pairs;
}

YamlGroup read_yaml_group(const YamlNode& node, std::string_view file) {
    YamlGroup group{node.key, {}, {}, {}, fmt::format("{}:{}", file, node.line)};
    for (const auto& entry : entries_of(node, "events:")) {
        const std::string key = upper(entry.key);
        if (key == "DESCRIPTION") {
            group.description = scalar_of(entry);
        } else if (key == "EVENTS") {
            group.events = pairs_of(entry, "COUNTER: EVENT");
        } else if (key == "METRICS") {
            group.metrics = pairs_of(entry, "NAME: FORMULA");
        } else {
            throw InputError(fmt::format("unknown key {} on line {}; did you mean {}?", in_quotes(entry.key),
                                         entry.line, nearest(key, {"description", "events", "metrics"})));
        }
    }
    if (group.events.empty()) {
        throw InputError(fmt::format("group {} on line {} has no events", in_quotes(node.key), node.line));
    }
    return group;
}

void set_groups(Settings& settings, const SettingValue& value) {
    if (value.node.kind != NodeKind::map) {
        throw InputError("this key defines groups, as \"NAME: {events: ...}\"; choose among them with \"events\"");
    }
    std::vector<YamlGroup> groups;
    for (const auto& entry : entries_of(value.node, "NAME:")) groups.push_back(read_yaml_group(entry, value.file));
    settings.groups = std::move(groups);
}

constexpr auto all_keys = std::to_array<SettingKey>({
    {"threads", "LIKWID_THREADS", set_threads},
    {"events", "LIKWID_EVENTS", set_events},
    {"groups", "", set_groups},
    {"output", "LIKWID_FILEPATH", set_output},
    {"skip", "LIKWID_SKIP", set_skip},
    {"silent", "LIKWID_SILENT", set_silent},
    {"debug", "LIKWID_DEBUG", set_level<&Settings::debug, 3>},
    {"include", "LIKWID_AUTO_INCLUDE", set_patterns<&Settings::include>},
    {"exclude", "LIKWID_AUTO_EXCLUDE", set_patterns<&Settings::exclude>},
    {"callers", "LIKWID_AUTO_CALLERS", set_level<&Settings::callers, 8>},
    {"checkpoint", "LIKWID_AUTO_CHECKPOINT", set_checkpoint},
    {"sampling", "LIKWID_AUTO_SAMPLING", set_sampling},
    {"trace", "LIKWID_AUTO_TRACE", set_flag<&Settings::trace>},
    {"trace_limit", "LIKWID_AUTO_TRACE_LIMIT", set_trace_limit},
    {"exact", "LIKWID_AUTO_EXACT", set_flag<&Settings::exact>},
    {"strict", "LIKWID_AUTO_STRICT", set_flag<&Settings::strict>},
    {"paused", "LIKWID_AUTO_PAUSED", set_flag<&Settings::paused>},
});

}  // namespace

std::span<const SettingKey> setting_keys() { return all_keys; }

void check_placeholders(std::string_view name, std::string_view letters) {
    for (auto at = name.find('%'); at != std::string_view::npos; at = name.find('%', at + 2)) {
        const std::string_view next = name.substr(at + 1, 1);
        if (next.empty() || (next != "%" && letters.find(next) == std::string_view::npos)) {
            throw InputError(fmt::format("{} is no placeholder; there are %{}, and %% for a percent sign",
                                         in_quotes(name.substr(at, 2)), fmt::join(letters, ", %")));
        }
    }
}

}  // namespace likwid_auto::config
