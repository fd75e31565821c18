// New programs get the mask that the process was given, and exec does not lose our results.
// The C library's functions call one another directly, so each needs a hook of its own.
#include <alloca.h>

#include <cstdarg>

#include "core/base/export.h"
#include "core/regions/pinning.h"
#include "core/session/endings.h"
#include "preload/libc/real.h"

namespace likwid_auto::preload {
namespace {

template <typename Original, typename... Arguments>
auto unpinned(Original original, Arguments... arguments) {
    const bool was_unpinned = core::unpin_for_a_moment();
    const auto result = original(arguments...);
    core::repin(was_unpinned);
    return result;
}

template <typename Original, typename... Arguments>
int execute(Original original, Arguments... arguments) {
    core::before_exec();
    const int result = unpinned(original, arguments...);
    core::after_failed_exec();
    return result;
}

/// For the execl family. The array is on the stack, since a child of vfork may not allocate.
template <typename Original>
int execute_list(Original original, const char* program, const char* first, std::va_list rest, bool has_environment) {
    std::va_list counted;
    va_copy(counted, rest);
    std::size_t count = 1;
    for (const char* next = first; next != nullptr; next = va_arg(counted, const char*)) ++count;
    va_end(counted);

    auto* arguments = static_cast<char**>(alloca(count * sizeof(char*)));
    arguments[0] = const_cast<char*>(first);
    for (std::size_t i = 1; i < count; ++i) arguments[i] = va_arg(rest, char*);
    return execute(original, program, arguments, has_environment ? va_arg(rest, char**) : environ);
}

}  // namespace

extern "C" {

LIKWID_AUTO_EXPORT int system(const char* command) { return unpinned(real::system, command); }

LIKWID_AUTO_EXPORT FILE* popen(const char* command, const char* mode) { return unpinned(real::popen, command, mode); }

#define SPAWN_HOOK(name)                                                                                    \
    LIKWID_AUTO_EXPORT int name(pid_t* pid, const char* program, const posix_spawn_file_actions_t* actions, \
                                const posix_spawnattr_t* attributes, char* const* arguments,                \
                                char* const* environment) {                                                 \
        return unpinned(real::name, pid, program, actions, attributes, arguments, environment);             \
    }
SPAWN_HOOK(posix_spawn)
SPAWN_HOOK(posix_spawnp)

LIKWID_AUTO_EXPORT int execve(const char* path, char* const* arguments, char* const* environment) noexcept {
    return execute(real::execve, path, arguments, environment);
}

LIKWID_AUTO_EXPORT int execvpe(const char* file, char* const* arguments, char* const* environment) noexcept {
    return execute(real::execvpe, file, arguments, environment);
}

LIKWID_AUTO_EXPORT int fexecve(int fd, char* const* arguments, char* const* environment) noexcept {
    return execute(real::fexecve, fd, arguments, environment);
}

LIKWID_AUTO_EXPORT int execv(const char* path, char* const* arguments) noexcept {
    return execute(real::execve, path, arguments, environ);
}

LIKWID_AUTO_EXPORT int execvp(const char* file, char* const* arguments) noexcept {
    return execute(real::execvpe, file, arguments, environ);
}

LIKWID_AUTO_EXPORT int execveat(int directory, const char* path, char* const* arguments, char* const* environment,
                                int flags) noexcept {
    const auto system_call = [](auto... all) { return static_cast<int>(syscall(SYS_execveat, all...)); };
    return execute(system_call, directory, path, arguments, environment, flags);
}

#define EXEC_LIST_HOOK(name, original, has_environment)                                         \
    LIKWID_AUTO_EXPORT int name(const char* program, const char* first, ...) noexcept {         \
        std::va_list rest;                                                                      \
        va_start(rest, first);                                                                  \
        const int result = execute_list(real::original, program, first, rest, has_environment); \
        va_end(rest);                                                                           \
        return result;                                                                          \
    }
EXEC_LIST_HOOK(execl, execve, false)
EXEC_LIST_HOOK(execle, execve, true)
EXEC_LIST_HOOK(execlp, execvpe, false)

}  // extern "C"

}  // namespace likwid_auto::preload
