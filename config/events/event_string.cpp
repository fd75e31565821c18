#include "config/events/event_string.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <set>
#include <span>

#include "config/events/pmu.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

/// The letters before the first digit; for a name with no digit, all of it.
std::string counter_kind(std::string_view counter) {
    return upper(counter.substr(0, counter.find_first_of("0123456789:")));
}

bool is_counter_name(std::string_view word) {
    const std::string kind = counter_kind(word);
    const bool numbered = kind.size() < word.size();
    return is_socket_counter_name(word) || (numbered && (kind == "PMC" || kind == "FIXC" || kind == "TMA"));
}

std::vector<std::string_view> split_events(std::string_view text) {
    std::vector<std::string_view> items;
    bool between_slashes = false;
    std::size_t start = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        if (at < text.size() && text[at] == '/') between_slashes = !between_slashes;
        if (at < text.size() && (text[at] != ',' || between_slashes)) continue;
        const auto item = trim(text.substr(start, at - start));
        if (!item.empty()) items.push_back(item);
        start = at + 1;
        if (items.size() > core::max_events) {
            throw InputError(fmt::format("a group has at most {} events; split it with '|'", core::max_events));
        }
    }
    if (between_slashes) throw InputError("a '/' is missing; write pmu/field=value,.../");
    if (items.empty()) throw InputError("no event is named");
    return items;
}

profile::Event parse_event(std::string_view item) {
    const auto parts = split(item, ':');
    const auto counter = std::find_if(parts.begin() + 1, parts.end(), is_counter_name);
    profile::Event event;
    event.name = fmt::format("{}", fmt::join(parts.begin(), counter, ":"));
    event.counter = fmt::format("{}", fmt::join(counter, parts.end(), ":"));
    if (event.name.empty()) throw InputError(fmt::format("{} names no event", in_quotes(item)));
    return event;
}

struct CounterOption {
    std::string_view name;
    std::uint64_t core::Encoding::*word;
    unsigned shift;
    unsigned bits;  // 0 for a flag.
};

constexpr CounterOption counter_options[] = {
    {"UMASK", &core::Encoding::config, 8, 8},
    {"EDGEDETECT", &core::Encoding::config, 18, 0},
    {"ANYTHREAD", &core::Encoding::config, 21, 0},
    {"INVERT", &core::Encoding::config, 23, 0},
    {"THRESHOLD", &core::Encoding::config, 24, 8},
    {"IN_TRANS", &core::Encoding::config, 32, 0},
    {"IN_TRANS_ABORTED", &core::Encoding::config, 33, 0},
    {"MATCH0", &core::Encoding::config1, 0, 16},  // Intel's off-core request and response.
    {"MATCH1", &core::Encoding::config1, 16, 32},
};

void apply_register_option(core::Encoding& encoding, const std::string& name, std::optional<std::uint64_t> value) {
    const auto* option = std::ranges::find(counter_options, name, &CounterOption::name);
    if (option == std::end(counter_options)) {
        std::vector<std::string> names{"KERNEL", "CONFIG"};
        for (const auto& known : counter_options) names.emplace_back(known.name);
        throw InputError(
            fmt::format("the option {} is not supported; the nearest is {}", in_quotes(name), nearest(name, names)));
    }
    if (option->bits > 0 && !value) throw InputError(fmt::format("the option {0} needs a value: {0}=0x1", name));
    const std::uint64_t mask = (std::uint64_t{1} << std::max(option->bits, 1U)) - 1;
    if (value.value_or(1) > mask) throw InputError(fmt::format("the option {} is at most {:#x}", name, mask));
    encoding.*option->word = (encoding.*option->word & ~(mask << option->shift)) | value.value_or(1) << option->shift;
}

/// On x86, the low 8 bits of an event code go in bits 0 to 7 of `config`, and the rest in bits 32 to 35.
void set_event_code(core::Encoding& encoding, std::uint64_t code, bool x86_register) {
    const std::uint64_t largest = x86_register ? 0xfff : 0xffff;
    if (code > largest) throw InputError(fmt::format("the option CONFIG is at most {:#x}", largest));
    constexpr std::uint64_t code_bits = 0xf000000ff;
    encoding.config = x86_register ? (encoding.config & ~code_bits) | (code & 0xff) | (code >> 8) << 32 : code;
}

}  // namespace

std::vector<profile::Event> parse_event_string(std::string_view text) {
    std::vector<profile::Event> events;
    std::set<std::string> taken;
    for (const auto item : split_events(text)) {
        events.push_back(parse_event(item));
        taken.insert(upper(split(events.back().counter, ':').front()));
    }
    int number = 0;
    for (profile::Event& event : events) {
        while (event.counter.empty()) {
            std::string counter = fmt::format("PMC{}", number++);
            if (!taken.contains(counter)) event.counter = std::move(counter);
        }
    }
    return events;
}

bool is_socket_counter_name(std::string_view counter) {
    constexpr std::string_view numbered_kinds[] = {"PWR", "TMP", "VTG", "DFC", "CPMC", "UPMC", "UMC",   "HBM",
                                                   "MDF", "UPI", "QPI", "IRP", "IIO",  "PCU",  "EUBOX", "SCF"};
    const std::string kind = counter_kind(counter);
    const bool numbered = kind.size() < counter.substr(0, counter.find(':')).size();
    if (kind.size() >= 4 && kind.size() <= 8 && kind.find("BOX") == 1) return true;  // MBOX0C0, UBOXFIX.
    return numbered && (std::ranges::count(numbered_kinds, kind) > 0 || upper(counter).starts_with("M2M"));
}

std::string_view pmu_of_counter(std::string_view counter) {
    constexpr std::pair<std::string_view, std::string_view> pmus[] = {
        {"MBOX", "uncore_imc"}, {"HBM", "uncore_hbm"}, {"BBOX", "uncore_ha"}, {"UBOX", "uncore_ubox"},
        {"M2M", "uncore_m2m"},  {"UMC", "amd_umc"},    {"DFC", "amd_df"},     {"CPMC", "amd_l3"},
        {"PWR", "power"},       {"SCF", "nvidia_scf"}};
    for (const auto& [kind, pmu] : pmus) {
        if (upper(counter).starts_with(kind)) return pmu;
    }
    return {};
}

std::optional<std::size_t> unit_of_counter(std::string_view counter) {
    const std::string kind = counter_kind(counter);
    const std::string_view rest = split(counter, ':').front().substr(kind.size());
    const auto after_number = rest.find_first_not_of("0123456789");
    if (!is_socket_counter_name(counter) || kind == "M" || after_number == std::string_view::npos) return std::nullopt;
    return parse_event_number(rest.substr(0, after_number));
}

void apply_counter_options(core::Encoding& encoding, std::string_view counter, bool x86_register) {
    const auto options = split(counter, ':');
    for (const auto option : std::span(options).subspan(1)) {
        const auto equals = option.find('=');
        const std::string name = upper(trim(option.substr(0, equals)));
        std::optional<std::uint64_t> value;
        if (equals != std::string_view::npos) value = parse_event_number(trim(option.substr(equals + 1)), 16);
        const bool coded = encoding.type == PERF_TYPE_RAW || encoding.type >= PERF_TYPE_MAX;
        if (name == "KERNEL") {
            encoding.exclude_kernel = encoding.exclude_kernel && value == 0;
        } else if (name == "CONFIG" && coded && value) {
            set_event_code(encoding, *value, x86_register);
        } else if (coded && x86_register) {
            apply_register_option(encoding, name, value);
        } else if (name != "UMASK" || value != 0) {
            throw InputError(fmt::format("the option {} does not apply to this event", in_quotes(name)));
        }
    }
}

}  // namespace likwid_auto::config
