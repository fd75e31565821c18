#include "core/link/collector_spawn.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/base/hidden_child.h"
#include "core/base/memory.h"
#include "core/base/mutex.h"
#include "core/base/system.h"
#include "core/link/installation.h"

namespace likwid_auto::core {
namespace {

constinit std::atomic<bool> ancestor_is_reaper{false};

struct SpawnRequest {
    PathBuffer program;
    char** environment = nullptr;
    int record_fd = -1;
    Mailbox* mailbox = nullptr;
    bool on_main_thread = thread_id() == getpid();
    std::atomic<std::uint32_t> spawned{0};
};

char* renamed_preload(std::string_view value) noexcept {
    const std::string_view name = application_preload_variable;
    char* assignment = create<char>(name.size() + 1 + value.size() + 1);
    if (assignment == nullptr) return nullptr;
    assignment[name.copy(assignment, name.size())] = '=';
    value.copy(assignment + name.size() + 1, value.size());
    return assignment;
}

/// The application's environment, without what the loader would inject.
char** collector_environment(bool library_path) noexcept {
    std::size_t count = 0;
    while (environ != nullptr && environ[count] != nullptr) ++count;
    char** const copy = create<char*>(count + 1);
    for (std::size_t from = 0, to = 0; copy != nullptr && from < count; ++from) {
        constexpr std::string_view preload = "LD_PRELOAD=";
        const std::string_view variable = environ[from];
        char* kept = variable.starts_with(preload) ? renamed_preload(environ[from] + preload.size()) : environ[from];
        const bool dropped =
            variable.starts_with("LD_AUDIT=") || (!library_path && variable.starts_with("LD_LIBRARY_PATH="));
        if (kept != nullptr && !dropped) copy[to++] = kept;
    }
    return copy;
}

int become_collector(void* argument) {
    const auto& request = *static_cast<SpawnRequest*>(argument);
    const std::array<const char*, 2> arguments{request.program.c_str(), nullptr};
    syscall(SYS_execve, arguments[0], arguments.data(), request.environment);
    request.mailbox->error = errno;
    return 127;
}

/// Runs in a hidden child, with a descriptor table of its own. An exec would make that child visible to `wait`, so it
/// is the grandchild that becomes the collector.
int spawn_grandchild(void* argument) {
    auto& request = *static_cast<SpawnRequest*>(argument);
    if (request.record_fd != collector_record_fd) system_call(SYS_dup3, request.record_fd, collector_record_fd, 0);
    raw_fcntl(collector_record_fd, F_SETFD, 0);
    for (int fd = 0; fd <= STDERR_FILENO; ++fd) raw_close(fd);  // So that the loader prints no errors to them.
    alignas(16) std::array<char, 8192> stack;
    const pid_t pid = raw_clone(become_collector, stack.end(), CLONE_VM | CLONE_VFORK | SIGCHLD, &request);
    if (pid < 0) request.mailbox->error = errno;
    request.mailbox->collector_pid = pid;
    return 0;
}

/// Orphans go to process 1 or a subreaper. If that is the application or one of its ancestors, it would see the
/// collector. So the hidden child then stays alive as the collector's parent.
int stay_as_hidden_parent(void* argument) {
    auto& request = *static_cast<SpawnRequest*>(argument);
    // The collector learns of a kill when the application's address space ends. We share that space, so we must die
    // with the application. This signal comes when the thread that made us ends, so only the main thread asks for it.
    if (request.on_main_thread) system_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    spawn_grandchild(argument);
    close_descriptors_from(0);
    const pid_t collector = request.mailbox->collector_pid;
    request.spawned = 1;
    futex_wake(request.spawned);
    if (collector > 0) syscall(SYS_wait4, collector, nullptr, 0, nullptr);
    return 0;
}

int spawn_with_hidden_parent(SpawnRequest& request) noexcept {
    const SignalsBlocked blocked;
    const pid_t parent = start_hidden_child(stay_as_hidden_parent, &request);
    if (parent < 0) return -parent;
    request.mailbox->hidden_parent_pid = parent;
    constexpr long patience_ms = 10'000;
    futex_wait(request.spawned, 0, patience_ms);
    return 0;
}

bool is_subreaper() noexcept {
    int subreaper = 0;
    system_call(SYS_prctl, PR_GET_CHILD_SUBREAPER, &subreaper);
    return subreaper != 0;
}

bool needs_hidden_parent() noexcept { return (getpid() == 1 || ancestor_is_reaper) && !under_valgrind(); }

/// The collector's three threads count against the limit on processes. If that is low, the application needs them more.
bool processes_are_scarce() noexcept {
    constexpr rlim_t ample = 64;
    return resource_limit(RLIMIT_NPROC).rlim_cur < ample && system_call(SYS_getuid) != 0;
}

int spawn_as_orphan(SpawnRequest& request) noexcept {
    const bool subreaper = is_subreaper();
    if (subreaper) system_call(SYS_prctl, PR_SET_CHILD_SUBREAPER, 0);
    const int error = run_in_hidden_child(spawn_grandchild, &request, 0);
    if (subreaper) system_call(SYS_prctl, PR_SET_CHILD_SUBREAPER, 1);
    return error;
}

}  // namespace

int spawn_collector(int record_fd, Mailbox& mailbox, bool library_path) noexcept {
    if (processes_are_scarce()) return EAGAIN;
    auto* request = create<SpawnRequest>();
    if (request == nullptr || (request->environment = collector_environment(library_path)) == nullptr) return ENOMEM;
    append_installed_path(request->program, "../libexec/likwid-auto-collector");
    request->record_fd = record_fd;
    request->mailbox = &mailbox;
    const int error = needs_hidden_parent() && spawn_with_hidden_parent(*request) == 0 ? 0 : spawn_as_orphan(*request);
    // The collector uses the same field for its replies, but reports no error in the first.
    return error != 0 ? error : mailbox.error;
}

void note_whether_reaper() noexcept {
    const int application_errno = errno;
    if (getpid() == 1 || is_subreaper()) ancestor_is_reaper = true;
    errno = application_errno;
}

bool ancestor_adopts_orphans() noexcept { return ancestor_is_reaper && getpid() != 1; }

void reap_hidden_parent(pid_t parent) noexcept {
    constexpr int patience_ms = 1000;
    for (int waited_ms = 0; parent > 0 && waited_ms < patience_ms; ++waited_ms) {
        if (system_call(SYS_wait4, parent, nullptr, __WCLONE | WNOHANG, nullptr) != 0) return;
        sleep_ms(1);
    }
}

}  // namespace likwid_auto::core
