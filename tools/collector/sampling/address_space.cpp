#include "tools/collector/sampling/address_space.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <fstream>

#include "core/base/system.h"
#include "core/base/text_buffer.h"
#include "support/text.h"

namespace likwid_auto::collector {
namespace {

constexpr std::string_view vdso = "[vdso]";

std::string_view without_deleted_mark(std::string_view path) {
    constexpr std::string_view mark = " (deleted)";
    return path.ends_with(mark) ? path.substr(0, path.size() - mark.size()) : path;
}

/// All processes have the same vDSO, so ours stands for the application's.
int copy_vdso() {
    const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
    const int fd = header == nullptr ? -1 : static_cast<int>(core::system_call(SYS_memfd_create, "vdso", MFD_CLOEXEC));
    if (fd >= 0) std::ignore = write(fd, header, header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize);
    return fd;
}

/// -1 if the path leads to another file by now. Overlay file systems report other devices, and other high bits.
int open_if_same(const std::string& path, std::uint64_t inode, struct stat& status) {
    const auto is_same = [&] {
        return S_ISREG(status.st_mode) &&
               static_cast<std::uint32_t>(status.st_ino) == static_cast<std::uint32_t>(inode);
    };
    return stat(path.c_str(), &status) == 0 && is_same() ? open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

}  // namespace

void AddressSpace::add(const Mapping& mapping) {
    constexpr std::size_t most_ranges = 100'000;  // A compiler at run time may map code without end.
    const std::string_view path = without_deleted_mark(mapping.path);
    const bool is_file = (path.starts_with('/') && mapping.inode != 0) || path == vdso;
    Range added{mapping.end, mapping.start - mapping.file_offset, mapping.inode, std::string(is_file ? path : "")};
    if (mapping.start >= mapping.end) return;
    auto old = ranges_.upper_bound(mapping.start);
    if (old != ranges_.begin() && std::prev(old)->second.end > mapping.start) --old;
    while (old != ranges_.end() && old->first < mapping.end) {
        const auto [start, range] = *old;
        const bool is_same = range.inode == added.inode && range.origin == added.origin && range.path == added.path;
        replaced_ = replaced_ || (range.file != nullptr && !is_same);
        old = ranges_.erase(old);
        if (start < mapping.start) ranges_.emplace(start, range).first->second.end = mapping.start;
        if (range.end > mapping.end) old = ranges_.emplace(mapping.end, range).first;
    }
    if (is_file || ranges_.size() < most_ranges) ranges_.emplace(mapping.start, std::move(added));
}

void AddressSpace::read_maps() {
    enum Field : std::uint8_t { range, rights, offset, device, inode, path };
    std::ifstream maps(fmt::format("/proc/{}/maps", pid_));
    for (std::string line; std::getline(maps, line);) {
        if (line.find("xp ") == std::string::npos && line.find("xs ") == std::string::npos) continue;
        const auto fields = words(line);
        if (fields.size() <= inode || fields[rights].find('x') == std::string_view::npos) continue;
        const auto hex = [](std::string_view text) { return parse_number<std::uint64_t>(text, 16).value_or(0); };
        const auto ends = split(fields[range], '-');
        add({hex(ends.front()), hex(ends.back()), hex(fields[offset]),
             parse_number<std::uint64_t>(fields[inode]).value_or(0), fields.size() > path ? fields[path].data() : ""});
    }
}

const CodeFile& AddressSpace::open_file(const Range& range) {
    struct stat status {};
    int fd = range.path == vdso ? copy_vdso() : open_if_same(range.path, range.inode, status);
    if (fd < 0) fd = open_if_same(fmt::format("/proc/{}/exe", pid_), range.inode, status);
    if (fd < 0) {  // It is gone, but may have been opened before.
        const auto after = files_.upper_bound({range.path, range.inode, INT64_MAX});
        const auto* known = after == files_.begin() ? nullptr : &*std::prev(after);
        if (known != nullptr && std::get<0>(known->first) == range.path && std::get<1>(known->first) == range.inode)
            return *known->second;
    }
    auto opened = std::make_unique<CodeFile>(std::string(core::base_name(range.path)), fd);
    const std::int64_t changed = fd < 0 ? 0 : status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
    const auto [place, is_new] = files_.try_emplace({range.path, range.inode, changed}, std::move(opened));
    replaced_ = replaced_ || (is_new && place != files_.begin() && std::get<0>(std::prev(place)->first) == range.path);
    return *place->second;
}

bool AddressSpace::holds(std::uint64_t address) const {
    const auto after = ranges_.upper_bound(address);
    return after != ranges_.begin() && address < std::prev(after)->second.end;
}

Location AddressSpace::locate(std::uint64_t address) {
    if (!holds(address)) return {};
    Range& range = std::prev(ranges_.upper_bound(address))->second;
    if (range.path.empty()) return {};
    if (range.file == nullptr) range.file = &open_file(range);
    return {range.file, range.file->address_of(address - range.origin)};
}

}  // namespace likwid_auto::collector
