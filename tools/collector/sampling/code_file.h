// An executable or library that the application has mapped. Its code and unwind tables are read from the file, since a
// system may forbid reading another process's memory.
#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/samples.h"

namespace likwid_auto::collector {

/// It never changes, so any thread may use it. An address is one in the file's own layout.
class CodeFile {
public:
    /// Takes over `fd`, which is -1 if the file cannot be opened.
    CodeFile(std::string name, int fd);
    ~CodeFile();
    CodeFile(const CodeFile&) = delete;
    CodeFile& operator=(const CodeFile&) = delete;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] profile::ModuleRole role() const { return role_; }
    /// A path that leads to this very file, whatever has happened to its name since. Empty if it is not open.
    [[nodiscard]] std::string path() const;

    /// The address at which a byte of the file is loaded. Without a readable file it is the offset itself.
    [[nodiscard]] std::uint64_t address_of(std::uint64_t file_offset) const;
    /// Of .eh_frame_hdr.
    [[nodiscard]] std::optional<std::uint64_t> unwind_index() const;
    [[nodiscard]] bool holds(std::uint64_t address) const;
    /// What the file does not have reads as 0.
    [[nodiscard]] std::string read(std::uint64_t address, std::size_t bytes) const;

private:
    std::string name_;
    profile::ModuleRole role_;
    int fd_;
    std::vector<Elf64_Phdr> segments_;
};

}  // namespace likwid_auto::collector
