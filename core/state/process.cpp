#include "core/state/process.h"

#include "core/link/messages.h"

namespace likwid_auto::core {

bool Process::first_of_its_kind(Warning kind) noexcept {
    const std::uint32_t bit = 1U << static_cast<unsigned>(kind);
    return !has_warned(kind) && (warnings_given.fetch_or(bit) & bit) == 0;
}

void Process::warn(Warning kind, std::initializer_list<std::string_view> parts) noexcept {
    if (first_of_its_kind(kind)) tell(parts);
}

void Process::note(Warning kind, std::string_view text) noexcept {
    if (first_of_its_kind(kind)) record.append_note(text);
}

void Process::tell(std::initializer_list<std::string_view> parts) noexcept {
    const Message message = compose(parts);
    record.append_note(message.view());
    if (!plan.silent && !quiet) print_message(message);
}

void Process::report_no_room() noexcept {
    warn(Warning::no_room, {"the limit of 1,000,000 regions, or of memory or file size (see ulimit -v and -f), is "
                            "reached; regions and threads that are new from here on are not measured"});
}

void Process::report_sandbox() noexcept {
    constexpr std::string_view text =
        "the program confines itself with seccomp, so from then on only calls and times are measured: events are n/a "
        "or "
        "estimates, nothing is pinned, forked children are not measured, and no more messages are printed";
    if (is_sandboxed()) {
        note(Warning::sandboxed, text);
    } else if (has_regions && !plan.silent && !quiet) {
        print_message(compose({text}));
    }
}

const Context* Process::context(Site* site, const Context* parent, bool in_team) noexcept {
    const Context* found = registry.context(site, parent, in_team);
    if (found == nullptr) {
        report_no_room();
    } else if (site->kind != RegionKind::program) {
        const bool first_region = !has_regions.exchange(true);
        const bool awaits_name = site->traits().named_by == NamedBy::code || plan.has_filters;
        if ((awaits_name && !site->announced.exchange(true)) || first_region) collector.wake();
    }
    return found;
}

}  // namespace likwid_auto::core
