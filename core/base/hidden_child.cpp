#include "core/base/hidden_child.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "core/base/mutex.h"
#include "core/base/system.h"

namespace likwid_auto::core {
namespace {

constexpr std::size_t stack_bytes = std::size_t{64} << 10;

struct Child {
    int pid = 0;  // Or -errno.
    char* stack = nullptr;
};

Child clone_child(int (*body)(void*), void* argument, int clone_flags) noexcept {
    const Permit permit(SYS_clone);
    if (!permit || children_enter_pid_namespace()) return {-EPERM};
    void* memory = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return {-ENOMEM};
    char* stack = static_cast<char*>(memory);
    const SignalsBlocked blocked;
    const int pid = raw_clone(body, stack + stack_bytes, CLONE_VM | clone_flags, argument);
    if (pid > 0) return {pid, stack};
    const int error = errno;
    munmap(stack, stack_bytes);
    return {-error};
}

}  // namespace

int run_in_hidden_child(int (*body)(void*), void* argument, int clone_flags) noexcept {
    const SignalsBlocked blocked;
    const Child child = clone_child(body, argument, CLONE_VFORK | clone_flags);
    if (child.pid < 0) return -child.pid;
    int status = 0;
    system_call(SYS_wait4, child.pid, &status, __WALL, nullptr);
    munmap(child.stack, stack_bytes);
    return WIFSIGNALED(status) ? EINTR : 0;
}

int start_hidden_child(int (*body)(void*), void* argument) noexcept { return clone_child(body, argument, 0).pid; }

bool children_enter_pid_namespace() noexcept {
    constexpr const char* link = "/proc/thread-self/ns/pid_for_children";
    struct stat entry {};
    if (system_call(SYS_newfstatat, AT_FDCWD, link, &entry, AT_SYMLINK_NOFOLLOW) != 0) return false;
    // The link cannot be read until the namespace has its first process.
    std::array<char, 32> own{};
    std::array<char, 32> of_children{};
    raw_readlink("/proc/thread-self/ns/pid", own);
    raw_readlink(link, of_children);
    return own != of_children;
}

bool under_valgrind() noexcept {
    const char* preloaded = std::getenv("LD_PRELOAD");
    return preloaded != nullptr && std::strstr(preloaded, "vgpreload_") != nullptr;
}

}  // namespace likwid_auto::core
