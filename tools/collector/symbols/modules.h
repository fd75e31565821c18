// The executable and the libraries that the record's addresses are in.
#pragma once

#include "core/base/text_buffer.h"
#include "tools/collector/input/record_reader.h"
#include "tools/collector/symbols/binary.h"

namespace likwid_auto::collector {

/// A return address may already belong to the next line, or the next function.
[[nodiscard]] inline core::CodeAddress call_before(core::CodeAddress address) {
    return {address.module, address.offset - 1};
}

/// The C library is only ever at the bottom of a stack, calling main or a thread's start routine.
[[nodiscard]] inline bool is_c_library(std::string_view module) { return module.starts_with("libc.so"); }

[[nodiscard]] bool is_fortran(const std::string& file);

struct ClangLocation {
    std::string_view file;
    std::string_view function;
    int line = 0;

    /// The debug information's path is the fuller one, so it is kept if it is of the same file.
    [[nodiscard]] std::string file_or(const std::string& debug_file) const {
        return core::base_name(debug_file) == core::base_name(file) ? debug_file : std::string(file);
    }
};

/// ";file;function;line;column;;", with "unknown" and 0 where the code was built without -g.
[[nodiscard]] std::optional<ClangLocation> parse_clang_location(std::string_view text);

class Modules {
public:
    Modules(const core::ProcessInfo& info, std::string program);

    /// Opens the modules that are new, since their files may soon be gone.
    void update(const RecordCopy& record);

    /// See Binary::open(). Each file is read once, whatever path leads to it.
    [[nodiscard]] Binary* open_binary(const std::filesystem::path& path, std::span<const std::uint8_t> build_id = {});

    // These give null or empty text for what is unknown.
    [[nodiscard]] Binary* binary_at(core::CodeAddress address) const { return at(address).binary; }
    [[nodiscard]] const std::string& name_at(core::CodeAddress address) const { return at(address).name; }
    [[nodiscard]] const std::string& build_id_at(core::CodeAddress address) const { return at(address).build_id; }
    [[nodiscard]] std::string function_at(core::CodeAddress address, bool fortran = false) const;

    [[nodiscard]] std::string module_and_offset(core::CodeAddress address) const;
    [[nodiscard]] const std::string& program() const { return program_; }
    [[nodiscard]] const std::filesystem::path& executable() const { return executable_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

private:
    struct OpenModule {
        std::string name;
        Binary* binary;
        std::string build_id{};
    };

    [[nodiscard]] OpenModule open_module(const RecordedModule& module);
    [[nodiscard]] const OpenModule& at(core::CodeAddress address) const { return modules_[address.module]; }

    int pid_;
    std::filesystem::path directory_;
    std::filesystem::path executable_;
    std::string program_;
    std::vector<OpenModule> modules_;  // By number. Number 0 is the unknown module.
    std::map<std::tuple<dev_t, ino_t, time_t, long>, std::unique_ptr<Binary>>
        binaries_;  // Also by time of last change.
    std::vector<std::string> notes_;
};

}  // namespace likwid_auto::collector
