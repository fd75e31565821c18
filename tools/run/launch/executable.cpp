#include "tools/run/launch/executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/model/mpi_functions.h"
#include "support/text.h"

namespace likwid_auto::run {
namespace {

bool is_timed_mpi_function(std::string_view name) {
    return name.starts_with("MPI_") &&
           std::ranges::count(core::mpi_functions, name.substr(4), &core::MpiFunction::name) != 0;
}

std::string_view text_at(Elf* elf, std::size_t section, std::size_t offset) {
    const char* text = elf_strptr(elf, section, offset);
    return text != nullptr ? text : "";
}

void read_symbols(Executable& executable, Elf* elf, Elf_Data* symbols, std::size_t names) {
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) {
        const std::string_view name = text_at(elf, names, symbol.st_name);
        const bool is_import = symbol.st_shndx == SHN_UNDEF;
        if (name.starts_with("GOMP_parallel") || name.starts_with("__kmpc_fork_call"))
            (is_import ? executable.calls_openmp : executable.contains_openmp) = true;
        if (is_import && GELF_ST_BIND(symbol.st_info) == STB_WEAK && is_timed_mpi_function(name))
            executable.probes_mpi = true;
    }
}

/// Open MPI, MPICH and their kin all name their libraries libmpi-something. libmpiseq and libmpiuni are stubs.
void read_libraries(Executable& executable, Elf* elf, Elf_Data* entries, std::size_t names) {
    GElf_Dyn entry{};
    for (int i = 0; gelf_getdyn(entries, i, &entry) != nullptr; ++i) {
        const std::string_view name = entry.d_tag == DT_NEEDED ? text_at(elf, names, entry.d_un.d_val) : "";
        if (name.starts_with("libmpi") && !name.starts_with("libmpiseq") && !name.starts_with("libmpiuni"))
            executable.links_mpi = true;
    }
}

void read_constants(Executable& executable, const Elf_Data* data) {
    if (data == nullptr || data->d_buf == nullptr) return;
    const std::string_view text(static_cast<const char*>(data->d_buf), data->d_size);
    for (std::size_t at = text.find("MPI_"); at != std::string_view::npos; at = text.find("MPI_", at + 1)) {
        constexpr std::size_t longest = 64;
        const std::string_view rest = text.substr(at, longest);
        if (is_timed_mpi_function(rest.substr(0, rest.find('\0')))) executable.probes_mpi = true;
    }
}

void read_sections(Executable& executable, Elf* elf, Also also) {
    std::size_t section_names = 0;
    elf_getshdrstrndx(elf, &section_names);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
        GElf_Shdr header{};
        gelf_getshdr(section, &header);
        if (header.sh_type == SHT_DYNSYM || (header.sh_type == SHT_SYMTAB && also == Also::all_symbols)) {
            read_symbols(executable, elf, elf_getdata(section, nullptr), header.sh_link);
        } else if (header.sh_type == SHT_DYNAMIC) {
            read_libraries(executable, elf, elf_getdata(section, nullptr), header.sh_link);
        } else if (also == Also::constants && text_at(elf, section_names, header.sh_name) == ".rodata") {
            read_constants(executable, elf_getdata(section, nullptr));
        }
    }
}

}  // namespace

std::string find_on_path(const std::string& command) {
    const char* path = std::getenv("PATH");
    if (command.find('/') != std::string::npos || path == nullptr) return command;
    for (const auto folder : split(path, ':')) {
        std::string file = std::filesystem::path(folder) / command;
        if (access(file.c_str(), X_OK) == 0) return file;
    }
    return command;
}

Executable inspect(const std::string& file, Also also) {
    Executable executable;
    // Merely opening a pipe or a device can disturb it.
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) return executable;
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return executable;
    elf_version(EV_CURRENT);
    Elf* elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
    if (elf_kind(elf) == ELF_K_ELF) {
        executable.elf = true;
        executable.is_32_bit = gelf_getclass(elf) == ELFCLASS32;
        GElf_Phdr segment{};
        for (int i = 0; gelf_getphdr(elf, i, &segment) != nullptr; ++i)
            executable.dynamic |= segment.p_type == PT_INTERP;
        read_sections(executable, elf, also);
    }
    elf_end(elf);
    close(descriptor);
    return executable;
}

}  // namespace likwid_auto::run
