#include "tools/collector/service/answers.h"

#include <fmt/format.h>

#include "core/base/text_buffer.h"

namespace likwid_auto::collector {
namespace {

std::string names_of_site(const std::vector<NamedSite>& sites, std::size_t number) {
    if (number - 1 >= sites.size()) return {};
    const profile::Site& site = sites[number - 1].site;
    const std::string place = site.line > 0 ? fmt::format("{}:{}", core::base_name(site.file), site.line) : "";
    return site.name + '\0' + site.function + '\0' + place;
}

std::string names_of_event(const std::vector<profile::Group>& groups, std::size_t group, std::size_t index) {
    if (group >= groups.size() || index >= groups[group].events.size()) return {};
    const profile::Event& event = groups[group].events[index];
    // Options make it another event, as with PMC1:EDGEDETECT.
    const std::string options = event.counter.substr(std::min(event.counter.find(':'), event.counter.size()));
    std::string help =
        fmt::format("{} of group {}", event.socket_wide ? "Socket-wide event" : "Event", groups[group].name);
    if (!event.unavailable.empty()) help += "; not counted: " + event.unavailable;
    return event.name + options + '\0' + help;
}

}  // namespace

void answer_question(RecordReader& record, ProfileBuilder& builder, const std::vector<profile::Group>& groups) {
    core::Mailbox& mailbox = record.mailbox();
    const std::size_t subject = mailbox.subject;
    std::string fields;
    if (mailbox.question == core::Question::site_names) {
        record.read_new_entries();
        builder.name_new_sites(record.copy());
        fields = names_of_site(builder.named_sites(), subject);
    } else {
        fields = names_of_event(groups, subject / core::max_events, subject % core::max_events);
    }
    auto& text = mailbox.answer.text;
    mailbox.answer.bytes = static_cast<std::uint32_t>(fields.copy(text.data(), text.size() - 1));
    text[mailbox.answer.bytes] = '\0';
}

}  // namespace likwid_auto::collector
