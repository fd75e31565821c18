#include "tools/run/launch/diagnosis.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "support/text.h"
#include "tools/run/launch/executable.h"

namespace likwid_auto::run {
namespace {

bool gains_privileges(const std::string& file) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0) return false;
    return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
           ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
           getxattr(file.c_str(), "security.capability", nullptr, 0) > 0;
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
    const Executable executable = inspect(file, Also::all_symbols);
    if (found == Found::nothing)
        return fmt::format("only the wall time is known: {} {}", command, why_no_profile(file, executable));
    const auto cause = why_profile_has_no_region(executable, found);
    if (cause.empty()) return {};
    return fmt::format("no {}region was seen: {} {}", found == Found::threads ? "parallel " : "", command, cause);
}

}  // namespace likwid_auto::run
