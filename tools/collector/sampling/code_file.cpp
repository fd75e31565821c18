#include "tools/collector/sampling/code_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace likwid_auto::collector {

CodeFile::CodeFile(std::string name, int fd) : name_(std::move(name)), role_(profile::role_of(name_)), fd_(fd) {
    Elf64_Ehdr header{};
    if (pread(fd, &header, sizeof header, 0) != sizeof header || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    segments_.resize(header.e_phnum);
    const std::size_t bytes = segments_.size() * sizeof(Elf64_Phdr);
    if (pread(fd, segments_.data(), bytes, static_cast<off_t>(header.e_phoff)) != static_cast<ssize_t>(bytes))
        segments_.clear();
}

CodeFile::~CodeFile() {
    if (fd_ >= 0) close(fd_);
}

std::string CodeFile::path() const { return segments_.empty() ? "" : fmt::format("/proc/self/fd/{}", fd_); }

std::uint64_t CodeFile::address_of(std::uint64_t file_offset) const {
    const auto holder = std::ranges::find_if(segments_, [&](const Elf64_Phdr& segment) {
        return segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz;
    });
    return holder == segments_.end() ? file_offset : file_offset - holder->p_offset + holder->p_vaddr;
}

std::optional<std::uint64_t> CodeFile::unwind_index() const {
    const auto found = std::ranges::find(segments_, Elf64_Word{PT_GNU_EH_FRAME}, &Elf64_Phdr::p_type);
    return found == segments_.end() ? std::nullopt : std::optional(found->p_vaddr);
}

bool CodeFile::holds(std::uint64_t address) const {
    return std::ranges::any_of(segments_, [&](const Elf64_Phdr& segment) {
        return segment.p_type == PT_LOAD && address < segment.p_vaddr + segment.p_memsz &&
               address + sizeof address > segment.p_vaddr;
    });
}

std::string CodeFile::read(std::uint64_t address, std::size_t bytes) const {
    std::string content(bytes, '\0');
    for (const Elf64_Phdr& segment : segments_) {
        const std::uint64_t start = std::max(address, segment.p_vaddr);
        const std::uint64_t end = std::min(address + bytes, segment.p_vaddr + segment.p_filesz);
        if (segment.p_type != PT_LOAD || start >= end) continue;
        const auto offset = static_cast<off_t>(start - segment.p_vaddr + segment.p_offset);
        std::ignore = pread(fd_, &content[start - address], end - start, offset);
    }
    return content;
}

}  // namespace likwid_auto::collector
