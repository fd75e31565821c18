// An executable or library on disk: its symbols and source lines.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace likwid_auto::collector {

struct SourceLine {
    std::string file;
    int line = 0;
};

/// A function that is at work at some address, and its line there.
struct InlinedCall {
    std::string symbol;  // Mangled if it can be; empty if unknown.
    SourceLine at;
};

/// Separate debug files are looked for on this machine only: libdw's own search may ask a debuginfod server.
class Binary {
public:
    /// Null if the file is unreadable, or is another build than the one that ran.
    [[nodiscard]] static std::unique_ptr<Binary> open(const std::filesystem::path& path,
                                                      std::span<const std::uint8_t> build_id);

    /// The mangled name of the function that holds `address`; empty if it has none.
    [[nodiscard]] std::string_view symbol_at(std::uint64_t address);
    [[nodiscard]] std::optional<std::uint64_t> function_start(std::uint64_t address);
    [[nodiscard]] bool is_build(std::span<const std::uint8_t> build_id) const;
    [[nodiscard]] bool defines(std::string_view symbol);
    /// For a function's entry, the first line of the table is the right one: that of the pragma.
    [[nodiscard]] std::optional<SourceLine> line_at(std::uint64_t address, bool function_entry);
    /// Innermost first. Empty without debug information.
    [[nodiscard]] std::vector<InlinedCall> inlined_calls_at(std::uint64_t address);
    /// Does the slow part of that call, until `is_late` says so. Returns whether it is done; a later call goes on.
    [[nodiscard]] bool read_unit_at(std::uint64_t address, const std::function<bool()>& is_late);
    /// The compiler, as the debug information gives it.
    [[nodiscard]] std::string_view producer_at(std::uint64_t address);
    /// The first line outside system headers in the function that begins at `entry`.
    [[nodiscard]] std::optional<SourceLine> first_own_line(std::uint64_t entry);
    [[nodiscard]] std::filesystem::file_time_type modified_at() const { return modified_at_; }

private:
    using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

    struct Symbol {
        std::uint64_t start;
        std::uint64_t end;
        const char* name;
    };

    /// A piece of the code of a compilation unit or a function.
    struct CodeRange {
        std::uint64_t start;
        std::uint64_t end;
        Dwarf_Die owner;
    };

    struct UnitFunctions {
        std::vector<CodeRange> ranges;
        /// The entries at which the search goes on, and whether each is inside a function.
        std::vector<std::pair<Dwarf_Die, bool>> pending;
    };

    [[nodiscard]] static ElfHandle open_elf(const std::filesystem::path& path, std::span<const std::uint8_t> build_id);
    void find_debug_file(const std::filesystem::path& path, std::span<const std::uint8_t> build_id);
    const std::vector<Symbol>& symbols();
    const std::vector<CodeRange>& units();
    UnitFunctions& search_unit(Dwarf_Die& unit, const std::function<bool()>& is_late);
    static void add_ranges(Dwarf_Die& owner, std::vector<CodeRange>& ranges);

    ElfHandle elf_{nullptr, elf_end};
    ElfHandle debug_elf_{nullptr, elf_end};
    std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, dwarf_end};
    std::optional<std::vector<Symbol>> symbols_;
    std::optional<std::vector<CodeRange>> units_;
    std::map<Dwarf_Off, UnitFunctions> functions_;  // By unit.
    std::filesystem::file_time_type modified_at_;
};

}  // namespace likwid_auto::collector
