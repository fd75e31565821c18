#include "core/base/elf_image.h"

#include <algorithm>
#include <cstring>

namespace likwid_auto::core {
namespace {

/// The run of symbols that a GNU hash table gives for a name.
template <typename Matches>
std::uint32_t search_gnu_hash(const std::uint32_t* table, std::string_view name, Matches&& matches) noexcept {
    std::uint32_t hash = 5381;
    for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
    const std::uint32_t bucket_count = table[0];
    const std::uint32_t first_hashed = table[1];
    const std::uint32_t* buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    const std::uint32_t* chain = buckets + bucket_count;
    std::uint32_t index = bucket_count == 0 ? 0 : buckets[hash % bucket_count];
    if (index == 0) return 0;
    for (; !matches(index); ++index) {
        if ((chain[index - first_hashed] & 1) != 0) return 0;
    }
    return index;
}

}  // namespace

dl_phdr_info describe_mapped_elf(std::uintptr_t address) noexcept {
    const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(address);
    dl_phdr_info info{};
    info.dlpi_name = "";
    info.dlpi_phdr = reinterpret_cast<const ElfW(Phdr)*>(address + header.e_phoff);
    info.dlpi_phnum = header.e_phnum;
    const std::span segments(info.dlpi_phdr, info.dlpi_phnum);
    const auto first = std::ranges::find(segments, ElfW(Word){PT_LOAD}, &ElfW(Phdr)::p_type);
    info.dlpi_addr = first == segments.end() ? address : address - first->p_vaddr;
    return info;
}

ElfImage::ElfImage(const dl_phdr_info& info) noexcept
    : start_(UINTPTR_MAX), bias_(info.dlpi_addr), name_(info.dlpi_name), segments_(info.dlpi_phdr, info.dlpi_phnum) {
    for (const auto& segment : segments_) {
        if (segment.p_type == PT_DYNAMIC) dynamic_ = reinterpret_cast<const ElfW(Dyn)*>(bias_ + segment.p_vaddr);
        if (segment.p_type != PT_LOAD) continue;
        start_ = std::min(start_, bias_ + segment.p_vaddr);
        end_ = std::max(end_, bias_ + segment.p_vaddr + segment.p_memsz);
    }
    start_ = std::min(start_, end_);
    is_loader_ = bias_ != 0 && bias_ == _r_debug.r_ldbase;
}

bool ElfImage::is_in_segment(const void* address, ElfW(Word) flags) const noexcept {
    return std::ranges::any_of(segments_, [&](const ElfW(Phdr) & segment) {
        return segment.p_type == PT_LOAD && (segment.p_flags & flags) == flags &&
               reinterpret_cast<std::uintptr_t>(address) - bias_ - segment.p_vaddr < segment.p_memsz;
    });
}

std::span<const std::uint8_t> ElfImage::build_id() const noexcept {
    for (const auto& segment : segments_) {
        if (segment.p_type != PT_NOTE) continue;
        const std::size_t unit = segment.p_align == 8 ? 8 : 4;
        const auto padded = [&](std::size_t bytes) { return (bytes + unit - 1) & ~(unit - 1); };
        const auto* notes = reinterpret_cast<const std::uint8_t*>(bias_ + segment.p_vaddr);
        for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
            const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
            const std::size_t contents = padded(at + sizeof note + note.n_namesz);
            if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && std::memcmp(&note + 1, "GNU", 4) == 0) {
                return {notes + contents, note.n_descsz};
            }
            at = padded(contents + note.n_descsz);
        }
    }
    return {};
}

std::uintptr_t ElfImage::dynamic_value(ElfW(Sxword) tag) const noexcept {
    for (const auto* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
}

template <typename T>
const T* ElfImage::dynamic_pointer(ElfW(Sxword) tag) const noexcept {
    // The loader relocates these in place, except where the section is read-only, as in the vDSO.
    const std::uintptr_t value = dynamic_value(tag);
    const auto* as_it_is = reinterpret_cast<const T*>(value);
    return value == 0 || holds(as_it_is) ? as_it_is : reinterpret_cast<const T*>(value + bias_);
}

ElfImage::Symbols ElfImage::symbols() const noexcept {
    return {dynamic_pointer<ElfW(Sym)>(DT_SYMTAB), dynamic_pointer<char>(DT_STRTAB)};
}

std::span<const ElfW(Rela)> ElfImage::relocations(ElfW(Sxword) table, ElfW(Sxword) size) const noexcept {
    return {dynamic_pointer<ElfW(Rela)>(table), dynamic_value(size) / sizeof(ElfW(Rela))};
}

const void* ElfImage::target_of(const ElfW(Rela) & relocation) const noexcept {
    const void* target = nullptr;
    std::memcpy(&target, reinterpret_cast<const void*>(bias_ + relocation.r_offset), sizeof target);
    return target;
}

void* ElfImage::find_definition(std::string_view symbol) const noexcept {
    const Symbols symbols = this->symbols();
    const auto* versions = dynamic_pointer<ElfW(Half)>(DT_VERSYM);
    const auto matches = [&](std::uint32_t index) {
        constexpr ElfW(Half) superseded = 0x8000;
        return symbols.table[index].st_shndx != SHN_UNDEF && symbol == symbols.names + symbols.table[index].st_name &&
               (versions == nullptr || (versions[index] & superseded) == 0);
    };

    std::uint32_t found = 0;
    if (const auto* gnu_hash = dynamic_pointer<std::uint32_t>(DT_GNU_HASH)) {
        found = search_gnu_hash(gnu_hash, symbol, matches);
    } else if (const auto* hash = dynamic_pointer<std::uint32_t>(DT_HASH)) {
        for (std::uint32_t index = 1; found == 0 && index < hash[1]; ++index) found = matches(index) ? index : 0;
    }
    return found == 0 ? nullptr : reinterpret_cast<void*>(bias_ + symbols.table[found].st_value);
}

}  // namespace likwid_auto::core
