#include "tools/collector/symbols/binary.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <numeric>

namespace likwid_auto::collector {
namespace fs = std::filesystem;
namespace {

/// The last of `sorted` that starts at or before `address`, if it holds it.
template <typename Range>
const Range* find_holder(const std::vector<Range>& sorted, std::uint64_t address) {
    const auto after = std::ranges::upper_bound(sorted, address, {}, &Range::start);
    return after != sorted.begin() && address < std::prev(after)->end ? &*std::prev(after) : nullptr;
}

template <typename Visit>
void for_each_function(Elf* elf, Visit&& visit) {
    for (Elf_Scn* section = nullptr; elf != nullptr && (section = elf_nextscn(elf, section)) != nullptr;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == nullptr || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data* data = elf_getdata(section, nullptr);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
            if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF || symbol.st_size == 0)
                continue;
            if (const char* name = elf_strptr(elf, header.sh_link, symbol.st_name)) visit(symbol, name);
        }
    }
}

std::uint64_t address_of_row(Dwarf_Lines* lines, std::size_t row) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(lines, row), &address);
    return address;
}

/// A sequence's closing row has the address of whatever follows it.
Dwarf_Line* first_row_at(Dwarf_Die& unit, std::uint64_t address) {
    Dwarf_Lines* lines = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&unit, &lines, &count) != 0) return nullptr;
    std::size_t row = 0;
    for (std::size_t end = count; row < end;) {
        const std::size_t middle = std::midpoint(row, end);
        if (address_of_row(lines, middle) < address)
            row = middle + 1;
        else
            end = middle;
    }
    for (; row < count && address_of_row(lines, row) == address; ++row) {
        bool closes_sequence = false;
        dwarf_lineendsequence(dwarf_onesrcline(lines, row), &closes_sequence);
        if (!closes_sequence) return dwarf_onesrcline(lines, row);
    }
    return nullptr;
}

std::optional<uLong> checksum_of(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) return std::nullopt;
    std::ifstream file(path, std::ios::binary);
    std::vector<char> block(std::size_t{1} << 16);
    uLong checksum = 0;
    while (file.read(block.data(), std::ssize(block)).gcount() > 0)
        checksum = crc32(checksum, reinterpret_cast<const Bytef*>(block.data()), static_cast<uInt>(file.gcount()));
    return checksum;
}

}  // namespace

Binary::ElfHandle Binary::open_elf(const fs::path& path, std::span<const std::uint8_t> build_id) {
    elf_version(EV_CURRENT);
    const int fd = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    // Read, not mapped: a build that overwrites the file must not kill us with SIGBUS. The descriptor stays open.
    ElfHandle elf(fd < 0 ? nullptr : elf_begin(fd, ELF_C_READ, nullptr), elf_end);
    const void* id = nullptr;
    const ssize_t id_bytes = elf == nullptr ? 0 : dwelf_elf_gnu_build_id(elf.get(), &id);
    const bool same_build =
        build_id.empty() || (id_bytes >= std::ssize(build_id) &&
                             std::equal(build_id.begin(), build_id.end(), static_cast<const std::uint8_t*>(id)));
    if (elf != nullptr && elf_kind(elf.get()) == ELF_K_ELF && same_build) return elf;
    elf.reset();
    if (fd >= 0) close(fd);
    return elf;
}

void Binary::find_debug_file(const fs::path& path, std::span<const std::uint8_t> build_id) {
    const fs::path debug_root = "/usr/lib/debug";
    std::vector<fs::path> candidates;
    if (build_id.size() > 1) {
        candidates.push_back(
            debug_root / fmt::format(".build-id/{:02x}/{:02x}.debug", build_id[0], fmt::join(build_id.subspan(1), "")));
    }
    GElf_Word checksum = 0;
    if (const char* link = dwelf_elf_gnu_debuglink(elf_.get(), &checksum)) {
        std::error_code ignored;
        const fs::path directory = fs::canonical(path, ignored).parent_path();
        candidates.insert(candidates.end(), {directory / link, directory / ".debug" / link,
                                             debug_root / directory.relative_path() / link});
    }
    for (const auto& candidate : candidates) {
        // Without a build id, only the link's checksum tells that the file is not left from an earlier build.
        if (build_id.empty() && checksum_of(candidate) != checksum) continue;
        if ((debug_elf_ = open_elf(candidate, build_id)) != nullptr) return;
    }
}

std::unique_ptr<Binary> Binary::open(const fs::path& path, std::span<const std::uint8_t> build_id) {
    auto binary = std::make_unique<Binary>();
    binary->elf_ = open_elf(path, build_id);
    if (binary->elf_ == nullptr) return nullptr;
    binary->find_debug_file(path, build_id);
    return binary;
}

const std::vector<Binary::Symbol>& Binary::symbols() {
    if (symbols_) return *symbols_;
    symbols_.emplace();
    for (Elf* elf : {debug_elf_.get(), elf_.get()}) {
        for_each_function(elf, [&](const GElf_Sym& symbol, const char* name) {
            symbols_->push_back({symbol.st_value, symbol.st_value + symbol.st_size, name});
        });
    }
    std::ranges::stable_sort(*symbols_, {}, &Symbol::start);
    return *symbols_;
}

const std::vector<Binary::UnitRange>& Binary::units() {
    if (units_) return *units_;
    units_.emplace();
    dwarf_.reset(dwarf_begin_elf((debug_elf_ != nullptr ? debug_elf_ : elf_).get(), DWARF_C_READ, nullptr));
    // Clang writes no .debug_aranges, so each unit is asked for its ranges.
    Dwarf_Die unit;
    for (Dwarf_CU* at = nullptr;
         dwarf_ != nullptr && dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
        Dwarf_Addr base = 0;
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;) {
            if (start != 0) units_->push_back({start, end, unit});  // 0 marks code that the linker dropped.
        }
    }
    std::ranges::sort(*units_, {}, &UnitRange::start);
    return *units_;
}

std::string_view Binary::symbol_at(std::uint64_t address) {
    const Symbol* symbol = find_holder(symbols(), address);
    return symbol == nullptr ? "" : symbol->name;
}

bool Binary::defines(std::string_view symbol) {
    return std::ranges::any_of(symbols(), [&](const Symbol& candidate) { return symbol == candidate.name; });
}

std::optional<SourceLine> Binary::line_at(std::uint64_t address, bool function_entry) {
    const UnitRange* range = find_holder(units(), address);
    if (range == nullptr) return std::nullopt;
    Dwarf_Die unit = range->unit;
    Dwarf_Line* row = function_entry ? first_row_at(unit, address) : nullptr;
    if (row == nullptr) row = dwarf_getsrc_die(&unit, address);
    int line = 0;
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    if (file == nullptr || dwarf_lineno(row, &line) != 0 || line <= 0) return std::nullopt;
    Dwarf_Attribute attribute;
    const char* directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    return SourceLine{(fs::path(directory == nullptr ? "" : directory) / file).lexically_normal(), line};
}

}  // namespace likwid_auto::collector
