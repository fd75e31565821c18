#include "tools/collector/symbols/site_names.h"

#include <fstream>

#include "core/base/text_buffer.h"
#include "support/text.h"
#include "tools/collector/symbols/function_name.h"

namespace likwid_auto::collector {
namespace fs = std::filesystem;
namespace {

/// The file that a live process has mapped at an address.
fs::path mapped_file(int pid, std::uint64_t address) {
    std::ifstream maps(fmt::format("/proc/{}/maps", pid));
    const std::string start = fmt::format("{:08x}-", address);
    for (std::string line; std::getline(maps, line);) {
        if (line.starts_with(start) && line.find('/') != std::string::npos) return line.substr(line.find('/'));
    }
    return {};
}

struct ClangLocation {
    std::string_view file;
    std::string_view function;
    int line = 0;
};

/// ";file;function;line;column;;", with "unknown" and 0 where the code was built without -g.
std::optional<ClangLocation> parse_clang_location(std::string_view text) {
    const auto fields = split(text, ';');
    constexpr std::size_t field_count = 7;
    if (fields.size() != field_count) return std::nullopt;
    const ClangLocation location{fields[1], fields[2], parse_number<int>(fields[3]).value_or(0)};
    return location.line > 0 ? std::optional(location) : std::nullopt;
}

/// The C library is only ever at the bottom of a stack, calling main or a thread's start routine.
bool is_c_library(std::string_view name) { return name.starts_with("libc.so"); }

bool is_fortran(const std::string& file) { return upper(fs::path(file).extension().string()).starts_with(".F"); }

/// A return address may already belong to the next line, or the next function.
core::CodeAddress call_before(core::CodeAddress address) { return {address.module, address.offset - 1}; }

}  // namespace

SiteNames::SiteNames(const core::ProcessInfo& info, std::string program)
    : pid_(info.pid_in_proc), directory_(info.directory.data()), program_(std::move(program)) {
    executable_ = info.executable.data();
}

SiteNames::OpenModule SiteNames::open_module(const RecordedModule& module) {
    const fs::path path = module.path.empty() ? executable_ : directory_ / module.path;
    if (is_c_library(path.filename().string())) return {path.filename(), nullptr};
    OpenModule opened{path.empty() ? program_ : path.filename().string(), nullptr};
    // Without a build id, only the kernel can tell that a newer build has taken the file's name.
    if (!module.build_id.empty() || !mapped_file(pid_, module.start_address).string().ends_with(" (deleted)"))
        opened.binary = Binary::open(path, module.build_id);
    // The program may have changed its directory or been started through the loader, or its file may be gone.
    if (opened.binary == nullptr)
        opened.binary = Binary::open(mapped_file(pid_, module.start_address), module.build_id);
    if (opened.binary == nullptr && module.path.empty())
        opened.binary = Binary::open(fmt::format("/proc/{}/exe", pid_), module.build_id);
    if (opened.binary == nullptr)
        notes_.push_back(fmt::format("{} was changed or is unreadable, so its regions have no names",
                                     path.empty() ? program_ : path.string()));
    return opened;
}

std::string SiteNames::function_at(core::CodeAddress address, bool fortran) {
    Binary* binary = address.module == 0 ? nullptr : modules_[address.module - 1].binary.get();
    return binary == nullptr ? "" : function_name(binary->symbol_at(address.offset), fortran);
}

std::string SiteNames::module_and_offset(core::CodeAddress address) const {
    if (address.module == 0) return fmt::format("{:#x}", address.offset);
    return fmt::format("{}+{:#x}", modules_[address.module - 1].name, address.offset);
}

std::vector<std::string> SiteNames::name_callers(const core::SiteEntry& entry) {
    std::vector<std::string> callers;
    for (const core::CodeAddress address : entry.callers) {
        if (address.module == 0 || is_c_library(modules_[address.module - 1].name)) break;
        const std::string function = function_at(call_before(address));
        callers.push_back(function.empty() ? module_and_offset(address) : function);
    }
    return callers;
}

void SiteNames::name_code(const RecordedSite& recorded, NamedSite& named) {
    const core::SiteEntry& entry = recorded.entry;
    const bool has_function = entry.code.offset != 0;
    const core::CodeAddress address = has_function ? entry.code : call_before(entry.callers[0]);
    profile::Site& site = named.site;
    Binary* binary = address.module == 0 ? nullptr : modules_[address.module - 1].binary.get();
    if (address.module != 0) site.module = modules_[address.module - 1].name;
    if (const auto source = binary == nullptr ? std::nullopt : binary->line_at(address.offset, has_function)) {
        site.file = source->file;
        site.line = source->line;
    }
    site.function = function_at(address, is_fortran(site.file));
    if (const auto location = parse_clang_location(recorded.text)) {
        if (core::base_name(site.file) != core::base_name(location->file)) site.file = location->file;
        site.function = location->function;
        site.line = location->line;
    }

    named.callers = name_callers(entry);
    std::string label = site.function;
    for (std::size_t i = 0; label.empty() && i < named.callers.size(); ++i)
        label = function_at(call_before(entry.callers[i]));
    if (site.function.empty() && site.kind == core::RegionKind::thread && !label.empty()) label = "thread of " + label;
    const std::string place =
        site.line > 0 ? fmt::format("{}:{}", core::base_name(site.file), site.line) : module_and_offset(address);
    site.name = label.empty() ? place : fmt::format("{} ({})", label, place);

    // A tail call leaves the function that holds the pragma off the stack.
    const std::size_t first = !named.callers.empty() && named.callers[0] == label ? 1 : 0;
    for (std::size_t i = first; i < named.callers.size() && i - first < entry.split_callers; ++i)
        site.name += " < " + named.callers[i];
}

NamedSite SiteNames::name_site(const RecordedSite& recorded) {
    NamedSite named;
    named.site.kind = recorded.entry.kind;
    switch (named.site.traits().named_by) {
        case core::NamedBy::command: named.site = {named.site.kind, program_, {}, {}, 0, executable_.filename()}; break;
        case core::NamedBy::tag: named.site.name = recorded.text; break;
        case core::NamedBy::code: name_code(recorded, named); break;
    }
    return named;
}

void SiteNames::update(const RecordCopy& record) {
    while (modules_.size() < record.modules.size()) modules_.push_back(open_module(record.modules[modules_.size()]));
    while (sites_.size() < record.sites.size()) sites_.push_back(name_site(record.sites[sites_.size()]));
}

bool SiteNames::has_static_runtime() {
    const auto binary = Binary::open(executable_, {});
    return binary != nullptr && (binary->defines("GOMP_parallel") || binary->defines("__kmpc_fork_call"));
}

}  // namespace likwid_auto::collector
