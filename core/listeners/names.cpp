#include "core/listeners/names.h"

#include "core/base/text_buffer.h"

namespace likwid_auto::core {
namespace {

std::string_view take_field(std::string_view& fields) noexcept {
    const std::string_view field(fields.data(), std::min(fields.find('\0'), fields.size()));
    fields.remove_prefix(std::min(field.size() + 1, fields.size()));
    return field;
}

/// The events of the plan that we follow without a collector.
EventNames built_in_event_names(Source source) noexcept {
    switch (source) {
        case Source::task_clock: return {"task-clock", "CPU time in ns"};
        case Source::page_faults: return {"page-faults", "Page faults"};
        case Source::context_switches: return {"context-switches", "Context switches"};
        default: return {};
    }
}

}  // namespace

std::string_view lasting_copy(std::string_view text) noexcept {
    auto* copy = static_cast<char*>(allocate(text.size() + 1, 1));
    return {copy, copy == nullptr ? 0 : text.copy(copy, text.size())};
}

std::string_view NameCache::ask(Process& process, Question question, std::size_t subject) noexcept {
    if (process.finished || !process.collector.ask(question, static_cast<std::uint32_t>(subject), answer_)) return {};
    answer_.text.back() = '\0';
    return {answer_.text.data(), std::min<std::size_t>(answer_.bytes, answer_.text.size() - 1)};
}

const RegionNames* NameCache::of_region(Process& process, const Site& site) noexcept {
    if (const RegionNames* known = regions_.find({site.number})) return known;
    const bool has_tag = site.traits().named_by == NamedBy::tag;
    std::string_view fields = has_tag ? site.text : ask(process, Question::site_names, site.number);
    TextBuffer<32> nameless;
    if (fields.empty() && !has_tag) fields = (nameless << "region " << site.number).view();
    fields = lasting_copy(fields);
    auto* names = fields.data() == nullptr ? nullptr : create<RegionNames>();
    if (names == nullptr) return nullptr;
    *names = {take_field(fields), take_field(fields), take_field(fields)};
    return regions_.insert({site.number}, names);
}

EventNames NameCache::of_event(Process& process, std::size_t group, std::size_t event) noexcept {
    std::string_view fields = ask(process, Question::event_names, group * max_events + event);
    if (fields.empty()) return built_in_event_names(process.plan.groups[group].sources[event]);
    return {take_field(fields), take_field(fields)};
}

}  // namespace likwid_auto::core
