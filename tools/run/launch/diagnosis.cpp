#include "tools/run/launch/diagnosis.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "support/text.h"

namespace likwid_auto::run {
namespace {

struct Executable {
    bool elf = false;
    bool is_32_bit = false;
    bool dynamic = false;
    bool calls_openmp = false;
    bool contains_openmp = false;
};

std::string find_on_path(const std::string& command) {
    const char* path = std::getenv("PATH");
    if (command.find('/') != std::string::npos || path == nullptr) return command;
    for (const auto folder : split(path, ':')) {
        std::string file = std::filesystem::path(folder) / command;
        if (access(file.c_str(), X_OK) == 0) return file;
    }
    return command;
}

bool gains_privileges(const std::string& file) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0) return false;
    return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
           ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
           getxattr(file.c_str(), "security.capability", nullptr, 0) > 0;
}

void read_symbols(Executable& executable, Elf* elf) {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
        GElf_Shdr header{};
        gelf_getshdr(section, &header);
        if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
        Elf_Data* symbols = elf_getdata(section, nullptr);
        GElf_Sym symbol{};
        for (int i = 0; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) {
            const char* text = elf_strptr(elf, header.sh_link, symbol.st_name);
            const std::string_view name = text != nullptr ? text : "";
            if (!name.starts_with("GOMP_parallel") && !name.starts_with("__kmpc_fork_call")) continue;
            (symbol.st_shndx == SHN_UNDEF ? executable.calls_openmp : executable.contains_openmp) = true;
        }
    }
}

Executable inspect(const std::string& file) {
    Executable executable;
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
        read_symbols(executable, elf);
    }
    elf_end(elf);
    close(descriptor);
    return executable;
}

std::string_view why_no_profile(const std::string& file, const Executable& executable) {
    if (executable.is_32_bit) return "is a 32-bit program, and only 64-bit ones can be measured";
    if (executable.elf && !executable.dynamic) {
        return "is statically linked, so nothing can be preloaded into it; link it without -static";
    }
    if (gains_privileges(file)) {
        return "is setuid, setgid or has capabilities, so the loader ignores LD_PRELOAD; profile a plain copy";
    }
    return "left no profile; look for a message above, or run again with -V 1";
}

std::string_view why_profile_has_no_region(const Executable& executable, Found found) {
    if (executable.contains_openmp) {
        return "has its OpenMP runtime linked statically, which hides its regions; link the shared libgomp or libomp";
    }
    if (executable.calls_openmp) return "is built with OpenMP, but this run started no parallel region";
    if (found == Found::threads) return {};
    return "ran no OpenMP region, thread or marker; if it or a program that it starts should have, check that it is "
           "compiled with -fopenmp and linked dynamically, and that LD_PRELOAD reaches it";
}

}  // namespace

std::string why_no_region(const std::string& command, Found found) {
    const std::string file = find_on_path(command);
    const Executable executable = inspect(file);
    if (found == Found::nothing)
        return fmt::format("only the wall time is known: {} {}", command, why_no_profile(file, executable));
    const auto cause = why_profile_has_no_region(executable, found);
    if (cause.empty()) return {};
    return fmt::format("no {}region was seen: {} {}", found == Found::threads ? "parallel " : "", command, cause);
}

}  // namespace likwid_auto::run
