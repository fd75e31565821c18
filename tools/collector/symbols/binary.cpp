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

#include "profile/samples.h"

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

std::optional<SourceLine> source_line(Dwarf_Die& unit, const char* file, int line) {
    if (file == nullptr || line <= 0) return std::nullopt;
    Dwarf_Attribute attribute;
    const char* directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    return SourceLine{(fs::path(directory == nullptr ? "" : directory) / file).lexically_normal(), line};
}

std::optional<SourceLine> source_line(Dwarf_Die& unit, Dwarf_Line* row) {
    int line = 0;
    dwarf_lineno(row, &line);
    return source_line(unit, dwarf_linesrc(row, nullptr, nullptr), line);
}

std::optional<SourceLine> place_of_call(Dwarf_Die& unit, Dwarf_Die& inlined) {
    Dwarf_Attribute attribute;
    Dwarf_Files* files = nullptr;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0 ||
        dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line) != 0)
        return std::nullopt;
    return source_line(unit, dwarf_filesrc(files, file, nullptr, nullptr), static_cast<int>(line));
}

std::string symbol_of(Dwarf_Die& function) {
    Dwarf_Attribute attribute;
    const char* name = dwarf_formstring(dwarf_attr_integrate(&function, DW_AT_linkage_name, &attribute));
    if (name == nullptr) name = dwarf_diename(&function);
    return name == nullptr ? "" : name;
}

/// Moves to the child of `scope` that holds `address`, if there is one.
bool enter_scope_at(Dwarf_Die& scope, std::uint64_t address) {
    Dwarf_Die child;
    for (int failed = dwarf_child(&scope, &child); failed == 0; failed = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) != 1) continue;
        scope = child;
        return true;
    }
    return false;
}

std::span<const std::uint8_t> build_id_of(Elf* elf) {
    const void* id = nullptr;
    const ssize_t bytes = elf == nullptr ? 0 : dwelf_elf_gnu_build_id(elf, &id);
    return {static_cast<const std::uint8_t*>(id), static_cast<std::size_t>(std::max<ssize_t>(0, bytes))};
}

/// The record may hold only the start of a long id, or none.
bool has_build_id(Elf* elf, std::span<const std::uint8_t> wanted) {
    return std::ranges::mismatch(wanted, build_id_of(elf)).in1 == wanted.end();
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
    if (elf != nullptr && elf_kind(elf.get()) == ELF_K_ELF && has_build_id(elf.get(), build_id)) return elf;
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
    std::error_code ignored;
    binary->modified_at_ = fs::last_write_time(path, ignored);
    binary->find_debug_file(path, build_id_of(binary->elf_.get()));
    return binary;
}

bool Binary::is_build(std::span<const std::uint8_t> build_id) const { return has_build_id(elf_.get(), build_id); }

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

void Binary::add_ranges(Dwarf_Die& owner, std::vector<CodeRange>& ranges) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&owner, next, &base, &start, &end)) > 0;) {
        if (start != 0) ranges.push_back({start, end, owner});  // 0 marks code that the linker dropped.
    }
}

const std::vector<Binary::CodeRange>& Binary::units() {
    if (units_) return *units_;
    units_.emplace();
    dwarf_.reset(dwarf_begin_elf((debug_elf_ != nullptr ? debug_elf_ : elf_).get(), DWARF_C_READ, nullptr));
    // Clang writes no .debug_aranges, so each unit is asked for its ranges.
    Dwarf_Die unit;
    for (Dwarf_CU* at = nullptr;
         dwarf_ != nullptr && dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
        add_ranges(unit, *units_);
    }
    std::ranges::sort(*units_, {}, &CodeRange::start);
    return *units_;
}

/// dwarf_getscopes() would miss a function that stands in a namespace, or inside another one as GCC's regions do. A
/// type's member functions have their code outside it, unless the type is local to a function.
Binary::UnitFunctions& Binary::search_unit(Dwarf_Die& unit, const std::function<bool()>& is_late) {
    constexpr std::size_t entries_between_checks = 2048;
    const auto [place, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
    auto& [ranges, pending] = place->second;
    if (Dwarf_Die first; is_new && dwarf_child(&unit, &first) == 0) pending.emplace_back(first, false);
    for (std::size_t count = 1; !pending.empty(); ++count) {
        if (count % entries_between_checks == 0 && is_late()) break;
        auto [entry, is_local] = pending.back();
        if (dwarf_siblingof(&entry, &pending.back().first) != 0) pending.pop_back();
        const int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram) add_ranges(entry, ranges);
        const bool may_hold_code = is_local
                                       ? tag != DW_TAG_inlined_subroutine
                                       : tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module;
        if (Dwarf_Die child; may_hold_code && dwarf_child(&entry, &child) == 0)
            pending.emplace_back(child, is_local || tag == DW_TAG_subprogram);
        if (pending.empty()) std::ranges::sort(ranges, {}, &CodeRange::start);
    }
    return place->second;
}

std::string_view Binary::symbol_at(std::uint64_t address) {
    const Symbol* symbol = find_holder(symbols(), address);
    if (symbol == nullptr) return "";
    // Of a function's names, "malloc" is better known than "__libc_malloc", and "exp" than "expf64".
    const auto rank = [](std::string_view name) {
        return std::pair(name.find_first_not_of('_'), std::min(name.find('@'), name.size()));
    };
    std::string_view best = symbol->name;
    while (symbol != symbols_->data() && (symbol - 1)->start == symbol->start) {
        const std::string_view alias = (--symbol)->name;
        if (address < symbol->end && rank(alias) < rank(best)) best = alias;
    }
    return best;
}

std::optional<std::uint64_t> Binary::function_start(std::uint64_t address) {
    const Symbol* symbol = find_holder(symbols(), address);
    return symbol == nullptr ? std::nullopt : std::optional(symbol->start);
}

bool Binary::read_unit_at(std::uint64_t address, const std::function<bool()>& is_late) {
    if (!units_ && is_late()) return false;
    const CodeRange* range = find_holder(units(), address);
    if (range == nullptr) return true;
    Dwarf_Die unit = range->owner;
    const auto known = functions_.find(dwarf_dieoffset(&unit));
    if (known != functions_.end() && known->second.pending.empty()) return true;
    return !is_late() && search_unit(unit, is_late).pending.empty();
}

std::string_view Binary::producer_at(std::uint64_t address) {
    const CodeRange* range = find_holder(units(), address);
    if (range == nullptr) return "";
    Dwarf_Die unit = range->owner;
    Dwarf_Attribute attribute;
    const char* producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    return producer == nullptr ? "" : producer;
}

bool Binary::defines(std::string_view symbol) {
    return std::ranges::any_of(symbols(), [&](const Symbol& candidate) { return symbol == candidate.name; });
}

std::optional<SourceLine> Binary::line_at(std::uint64_t address, bool function_entry) {
    const CodeRange* range = find_holder(units(), address);
    if (range == nullptr) return std::nullopt;
    Dwarf_Die unit = range->owner;
    Dwarf_Line* row = function_entry ? first_row_at(unit, address) : nullptr;
    if (row == nullptr) row = dwarf_getsrc_die(&unit, address);
    return source_line(unit, row);
}

std::vector<InlinedCall> Binary::inlined_calls_at(std::uint64_t address) {
    const CodeRange* range = find_holder(units(), address);
    if (range == nullptr) return {};
    Dwarf_Die unit = range->owner;
    const CodeRange* function = find_holder(search_unit(unit, [] { return false; }).ranges, address);
    const auto innermost = line_at(address, false);
    if (!innermost) return {};
    std::vector<InlinedCall> calls{{std::string(symbol_at(address)), *innermost}};
    if (function == nullptr) return calls;
    for (Dwarf_Die scope = function->owner; enter_scope_at(scope, address);) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
        calls.back().at = place_of_call(unit, scope).value_or(SourceLine{});
        calls.push_back({symbol_of(scope), *innermost});
    }
    std::ranges::reverse(calls);
    return calls;
}

std::optional<SourceLine> Binary::first_own_line(std::uint64_t entry) {
    constexpr std::uint64_t most_bytes = 512;
    const Symbol* symbol = find_holder(symbols(), entry);
    for (std::uint64_t at = entry; symbol != nullptr && at < std::min(symbol->end, entry + most_bytes); ++at) {
        const std::vector<InlinedCall> calls = inlined_calls_at(at);
        // The outermost, since the user's lambda may itself have a helper inlined.
        const auto own = std::find_if(calls.rbegin(), calls.rend(), [](const InlinedCall& call) {
            return call.at.line > 0 && !profile::is_system_header(call.at.file);
        });
        if (own != calls.rend()) return own->at;
    }
    return std::nullopt;
}

}  // namespace likwid_auto::collector
