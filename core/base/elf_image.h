// Looks into a loaded ELF object's dynamic section, without dlsym and the loader's lock.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace likwid_auto::core {

/// What dl_iterate_phdr would say of an object whose ELF header is mapped at `address`, with no name.
[[nodiscard]] dl_phdr_info describe_mapped_elf(std::uintptr_t address) noexcept;

/// All but holds(), start() and bias() need the object to be loaded still.
class ElfImage {
public:
    ElfImage() = default;
    explicit ElfImage(const dl_phdr_info& info) noexcept;

    [[nodiscard]] bool holds(const void* address) const noexcept {
        return reinterpret_cast<std::uintptr_t>(address) - start_ < end_ - start_ &&
               (!is_loader_ || is_in_segment(address));
    }
    /// Whether a loaded segment with all these flags, such as PF_X, holds it.
    [[nodiscard]] bool is_in_segment(const void* address, ElfW(Word) flags = 0) const noexcept;
    [[nodiscard]] std::uintptr_t start() const noexcept { return start_; }
    /// What to take from an address to get the one in the file. 0 for an executable that is not position-independent.
    [[nodiscard]] std::uintptr_t bias() const noexcept { return bias_; }
    [[nodiscard]] const char* name() const noexcept { return name_; }
    [[nodiscard]] std::span<const ElfW(Phdr)> segments() const noexcept { return segments_; }
    [[nodiscard]] const ElfW(Dyn) * dynamic_section() const noexcept { return dynamic_; }
    [[nodiscard]] std::span<const std::uint8_t> build_id() const noexcept;

    /// The default version of a function that this object itself defines, or null.
    [[nodiscard]] void* find_definition(std::string_view symbol) const noexcept;

    /// Calls `visit(name, address)` for each symbol that it needs from elsewhere, until it returns true. The address
    /// points back into this object while lazy binding has not yet resolved it.
    template <typename Visit>
    bool any_import(Visit&& visit) const noexcept {
        const Symbols symbols = this->symbols();
        for (const auto table : {relocations(DT_JMPREL, DT_PLTRELSZ), relocations(DT_RELA, DT_RELASZ)}) {
            for (const ElfW(Rela) & relocation : table) {
                const std::size_t index = ELF64_R_SYM(relocation.r_info);
                if (index == 0 || symbols.table[index].st_shndx != SHN_UNDEF) continue;
                if (ELF64_ST_BIND(symbols.table[index].st_info) == STB_WEAK) continue;
                if (visit(std::string_view(symbols.names + symbols.table[index].st_name), target_of(relocation)))
                    return true;
            }
        }
        return false;
    }

private:
    struct Symbols {
        const ElfW(Sym) * table;
        const char* names;
    };

    [[nodiscard]] std::uintptr_t dynamic_value(ElfW(Sxword) tag) const noexcept;
    template <typename T>
    [[nodiscard]] const T* dynamic_pointer(ElfW(Sxword) tag) const noexcept;
    [[nodiscard]] Symbols symbols() const noexcept;
    [[nodiscard]] std::span<const ElfW(Rela)> relocations(ElfW(Sxword) table, ElfW(Sxword) size) const noexcept;
    [[nodiscard]] const void* target_of(const ElfW(Rela) & relocation) const noexcept;

    std::uintptr_t start_ = 0;
    std::uintptr_t end_ = 0;
    std::uintptr_t bias_ = 0;
    // The kernel maps the loader, and leaves the gaps between its segments free. RHEL 8's has one of 2 MiB, and
    // libraries end up in there. The loader itself reserves the gaps of what it maps.
    bool is_loader_ = false;
    const char* name_ = "";
    std::span<const ElfW(Phdr)> segments_;
    const ElfW(Dyn) * dynamic_ = nullptr;
};

}  // namespace likwid_auto::core
