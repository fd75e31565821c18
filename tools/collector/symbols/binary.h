// An executable or library on disk: its symbols and source lines.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <filesystem>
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

/// Separate debug files are looked for on this machine only: libdw's own search may ask a debuginfod server.
class Binary {
public:
    /// Null if the file is unreadable, or is another build than the one that ran.
    [[nodiscard]] static std::unique_ptr<Binary> open(const std::filesystem::path& path,
                                                      std::span<const std::uint8_t> build_id);

    /// The mangled name of the function that holds `address`; empty if it has none.
    [[nodiscard]] std::string_view symbol_at(std::uint64_t address);
    [[nodiscard]] bool defines(std::string_view symbol);
    /// For a function's entry, the first line of the table is the right one: that of the pragma.
    [[nodiscard]] std::optional<SourceLine> line_at(std::uint64_t address, bool function_entry);

private:
    using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

    struct Symbol {
        std::uint64_t start;
        std::uint64_t end;
        const char* name;
    };

    struct UnitRange {
        std::uint64_t start;
        std::uint64_t end;
        Dwarf_Die unit;
    };

    [[nodiscard]] static ElfHandle open_elf(const std::filesystem::path& path, std::span<const std::uint8_t> build_id);
    void find_debug_file(const std::filesystem::path& path, std::span<const std::uint8_t> build_id);
    const std::vector<Symbol>& symbols();
    const std::vector<UnitRange>& units();

    ElfHandle elf_{nullptr, elf_end};
    ElfHandle debug_elf_{nullptr, elf_end};
    std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, dwarf_end};
    std::optional<std::vector<Symbol>> symbols_;
    std::optional<std::vector<UnitRange>> units_;
};

}  // namespace likwid_auto::collector
