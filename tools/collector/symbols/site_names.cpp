#include "tools/collector/symbols/site_names.h"

#include "core/base/text_buffer.h"
#include "support/text.h"
#include "tools/collector/symbols/function_name.h"

namespace likwid_auto::collector {
namespace {

/// "solver<float>::step<3>" is "step".
std::string bare_name(std::string_view function) {
    std::string bare;
    int depth = 0;
    for (const char letter : function) {
        depth += letter == '<' ? 1 : 0;
        if (depth == 0) bare += letter;
        depth -= letter == '>' ? 1 : 0;
    }
    return bare.substr(bare.rfind(':') + 1);
}

}  // namespace

/// Clang's location names a template without its arguments. The function that starts the team has them.
std::string SiteNames::with_template_arguments(const std::string& function, core::CodeAddress call) {
    Binary* binary = modules_.binary_at(call);
    if (binary == nullptr || function.find('<') != std::string::npos) return function;
    const std::vector<InlinedCall> calls = binary->inlined_calls_at(call.offset);
    const std::string holder = calls.empty() ? "" : function_name(calls.front().symbol);
    return holder.find('<') != std::string::npos && bare_name(holder) == bare_name(function) ? holder : function;
}

std::vector<std::string> SiteNames::name_callers(const core::SiteEntry& entry) {
    std::vector<std::string> callers;
    for (const core::CodeAddress address : entry.callers) {
        if (address.module == 0 || is_c_library(modules_.name_at(address))) break;
        const std::string function = modules_.function_at(call_before(address));
        callers.push_back(function.empty() ? modules_.module_and_offset(address) : function);
    }
    return callers;
}

void SiteNames::name_code(const RecordedSite& recorded, NamedSite& named) {
    const core::SiteEntry& entry = recorded.entry;
    const bool has_function = entry.code.offset != 0;
    const core::CodeAddress address = has_function ? entry.code : call_before(entry.callers[0]);
    profile::Site& site = named.site;
    Binary* binary = modules_.binary_at(address);
    site.module = modules_.name_at(address);
    named.build_id = modules_.build_id_at(address);
    if (auto source = binary == nullptr ? std::nullopt : binary->line_at(address.offset, has_function)) {
        // std::thread runs a lambda from a function in its own header.
        if (site.kind == core::RegionKind::thread && profile::is_system_header(source->file))
            source = binary->first_own_line(address.offset).value_or(*source);
        site.file = source->file;
        site.line = source->line;
    }
    site.function = modules_.function_at(address, is_fortran(site.file));
    if (const auto location = parse_clang_location(recorded.text)) {
        site.file = location->file_or(site.file);
        site.function = location->function;
        if (entry.callers[0].module != 0 && !site.file.ends_with(".c"))
            site.function = with_template_arguments(site.function, call_before(entry.callers[0]));
        site.line = location->line;
    }

    named.callers = name_callers(entry);
    std::string label = site.function;
    for (std::size_t i = 0; label.empty() && i < named.callers.size(); ++i)
        label = modules_.function_at(call_before(entry.callers[i]));
    if (site.function.empty() && site.kind == core::RegionKind::thread && !label.empty()) label = "thread of " + label;
    const std::string place = site.line > 0 ? fmt::format("{}:{}", core::base_name(site.file), site.line)
                                            : modules_.module_and_offset(address);
    site.name = label.empty() ? place : fmt::format("{} ({})", label, place);

    // A tail call leaves the function that holds the pragma off the stack.
    const std::size_t first = !named.callers.empty() && named.callers[0] == label ? 1 : 0;
    for (std::size_t i = first; i < named.callers.size() && i - first < entry.split_callers; ++i)
        site.name += " < " + named.callers[i];
}

/// A kernel's pragma is in Kokkos' headers. The user's line is the first call, from there outwards, that is not.
void SiteNames::label_team(const core::SiteEntry& entry, profile::Site& team) const {
    team.name = sites_[entry.kernel - 1].site.name;
    team.labelled = true;
    const auto is_users = [](const std::string& file) {
        return !core::base_name(file).starts_with("Kokkos") && !profile::is_system_header(file);
    };
    if (team.line > 0 && is_users(team.file)) return;
    team.file.clear();
    team.line = 0;
    for (const core::CodeAddress address : entry.callers) {
        Binary* binary = modules_.binary_at(address);
        if (binary == nullptr) return;
        for (const InlinedCall& call : binary->inlined_calls_at(call_before(address).offset)) {
            if (call.at.line == 0 || !is_users(call.at.file)) continue;
            std::tie(team.file, team.line) = std::tie(call.at.file, call.at.line);
            return;
        }
    }
}

NamedSite SiteNames::name_site(const RecordedSite& recorded) {
    NamedSite named;
    named.site.kind = recorded.entry.kind;
    switch (named.site.traits().named_by) {
        case core::NamedBy::command:
            named.site = {named.site.kind, modules_.program(), {}, {}, 0, modules_.executable().filename()};
            break;
        case core::NamedBy::tag: named.site.name = recorded.text; break;
        case core::NamedBy::code: name_code(recorded, named); break;
    }
    if (recorded.entry.kernel != 0) label_team(recorded.entry, named.site);
    return named;
}

void SiteNames::update(const RecordCopy& record) {
    while (sites_.size() < record.sites.size()) sites_.push_back(name_site(record.sites[sites_.size()]));
}

bool SiteNames::has_static_runtime() {
    Binary* binary = modules_.open_binary(modules_.executable());
    return binary != nullptr && (binary->defines("GOMP_parallel") || binary->defines("__kmpc_fork_call"));
}

}  // namespace likwid_auto::collector
