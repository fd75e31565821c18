#include "tools/collector/symbols/modules.h"

#include <sys/stat.h>

#include <fstream>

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

}  // namespace

bool is_fortran(const std::string& file) { return upper(fs::path(file).extension().string()).starts_with(".F"); }

std::optional<ClangLocation> parse_clang_location(std::string_view text) {
    const auto fields = split(text, ';');
    constexpr std::size_t field_count = 7;
    if (fields.size() != field_count) return std::nullopt;
    const ClangLocation location{fields[1], fields[2], parse_number<int>(fields[3]).value_or(0)};
    return location.line > 0 ? std::optional(location) : std::nullopt;
}

Modules::Modules(const core::ProcessInfo& info, std::string program)
    : pid_(info.pid_in_proc),
      directory_(info.directory.data()),
      executable_(info.executable.data()),
      program_(std::move(program)),
      modules_(1) {}

Binary* Modules::open_binary(const fs::path& path, std::span<const std::uint8_t> build_id) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return nullptr;
    auto& binary = binaries_[{status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}];
    if (binary == nullptr) binary = Binary::open(path, build_id);
    return binary != nullptr && binary->is_build(build_id) ? binary.get() : nullptr;
}

Modules::OpenModule Modules::open_module(const RecordedModule& module) {
    const fs::path path = module.path.empty() ? executable_ : directory_ / module.path;
    if (is_c_library(path.filename().string())) return {path.filename(), nullptr};
    OpenModule opened{path.empty() ? program_ : path.filename().string(), nullptr};
    opened.build_id = fmt::format("{:02x}", fmt::join(module.build_id, ""));
    // Without a build id, only the kernel can tell that a newer build has taken the file's name.
    if (!module.build_id.empty() || !mapped_file(pid_, module.start_address).string().ends_with(" (deleted)"))
        opened.binary = open_binary(path, module.build_id);
    // The program may have changed its directory or been started through the loader, or its file may be gone.
    if (opened.binary == nullptr) opened.binary = open_binary(mapped_file(pid_, module.start_address), module.build_id);
    if (opened.binary == nullptr && module.path.empty())
        opened.binary = open_binary(fmt::format("/proc/{}/exe", pid_), module.build_id);
    if (opened.binary == nullptr)
        notes_.push_back(fmt::format("{} was changed or is unreadable, so its regions have no names",
                                     path.empty() ? program_ : path.string()));
    return opened;
}

void Modules::update(const RecordCopy& record) {
    while (modules_.size() <= record.modules.size())
        modules_.push_back(open_module(record.modules[modules_.size() - 1]));
}

std::string Modules::function_at(core::CodeAddress address, bool fortran) const {
    Binary* binary = binary_at(address);
    return binary == nullptr ? "" : function_name(binary->symbol_at(address.offset), fortran);
}

std::string Modules::module_and_offset(core::CodeAddress address) const {
    if (address.module == 0) return fmt::format("{:#x}", address.offset);
    return fmt::format("{}+{:#x}", name_at(address), address.offset);
}

}  // namespace likwid_auto::collector
