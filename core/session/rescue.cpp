#include "core/session/rescue.h"

#include <sys/resource.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/base/hidden_child.h"
#include "core/link/messages.h"
#include "core/record/output_name.h"
#include "core/session/rescue_rows.h"

namespace likwid_auto::core {

/// Too large for a small thread's stack.
struct Rescue {
    PathBuffer path;
    PathBuffer temporary;
    TextBuffer<16384> pending;
    int fd = -1;
    int error = 0;
    bool announced = false;
    bool holds_empty_file = false;  // We made an empty file at `path` to reserve the name.

    void flush() noexcept {
        if (error == 0 && !write_quietly(fd, pending.view())) error = errno;
        pending.clear();
    }
};

namespace {

/// Without a collector we cannot tell an earlier run's file from one of this run, so we take a name that is free.
void claim_free_name(Rescue& rescue, pid_t pid) noexcept {
    constexpr int most_tries = 1000;
    const PathBuffer& wanted = rescue.temporary = rescue.path;
    for (int tries = 0; tries < most_tries; ++tries) {
        rescue.path = wanted;
        if (tries > 0) rescue.path << '.' << pid << '-' << tries;
        const int fd = raw_open(rescue.path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
        rescue.holds_empty_file = fd >= 0;
        if (fd >= 0) raw_close(fd);
        if (fd >= 0 || errno != EEXIST) return;
    }
}

void choose_path(const Process& process, Rescue& rescue) noexcept {
    PathBuffer& path = rescue.path;
    const Mailbox& mailbox = process.record.header().mailbox;
    if (mailbox.output_known != 0) {
        path << std::string_view(mailbox.output_path.data(),
                                 strnlen(mailbox.output_path.data(), mailbox.output_path.size()));
        path << ".rescue";
        return;
    }
    const char* setting = std::getenv("LIKWID_FILEPATH");
    const std::string_view pattern = setting == nullptr || *setting == '\0' ? default_output : setting;
    utsname names{};
    system_call(SYS_uname, &names);
    if (!pattern.starts_with('/')) path << startup().directory.data() << '/';
    expand_output_name(pattern, {program_invocation_short_name, names.nodename, process.pid, -1, {}}, path);
    claim_free_name(rescue, process.pid);
}

int write_file(Process& process, Rescue& rescue, const char* path) noexcept {
    rescue.temporary.clear();
    rescue.temporary << path << '.' << process.pid << ".tmp";
    rescue.fd = raw_open(rescue.temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (rescue.fd < 0) return errno;
    rescue.error = 0;
    const auto sink = [](void* destination, std::string_view line) {
        auto& state = *static_cast<Rescue*>(destination);
        if (state.pending.view().size() > 8192) state.flush();
        state.pending << line;
    };
    if (!write_record_as_marker_file(process, MarkerFileWriter(sink, &rescue))) rescue.error = ENOMEM;
    rescue.flush();
    raw_close(rescue.fd);
    if (rescue.error == 0 && system_call(SYS_renameat, AT_FDCWD, rescue.temporary.c_str(), AT_FDCWD, path) != 0)
        rescue.error = errno;
    if (rescue.error != 0) raw_unlink(rescue.temporary.c_str());
    return rescue.error;
}

std::string_view why_no_collector(int error) noexcept {
    if (error == EFBIG) return "the limit on file size is too low; see ulimit -f";
    if (error == EAGAIN) return "the limit on processes is too low; see ulimit -u";
    if (error == EPERM && children_enter_pid_namespace())
        return "the program's next child starts in a new pid namespace";
    if (error == EPERM) return "a seccomp filter or security module forbids a system call that it needs";
    if (error != ECHILD) return describe_error(error);
    return resource_limit(RLIMIT_AS).rlim_cur != RLIM_INFINITY
               ? "it ended at once, perhaps for want of memory; see ulimit -v, or run it by hand"
               : "it ended at once; run it by hand to see why";
}

}  // namespace

void plan_without_collector(Process& process, int error) noexcept {
    Plan& plan = process.plan;
    plan.exact = true;
    plan.group_count = 1;
    plan.groups[0].event_count = 3;
    plan.groups[0].sources = {Source::task_clock, Source::page_faults, Source::context_switches};
    process.warn(Warning::no_collector,
                 {"../libexec/likwid-auto-collector did not start (", why_no_collector(error),
                  "), so settings other than LIKWID_FILEPATH are ignored: the events are task-clock, page-faults and "
                  "context-switches, nothing is pinned, and only a marker file is written"});
}

int write_without_collector(Process& process, Stage stage, std::string_view snapshot) noexcept {
    if (!process.has_regions) return 0;
    const std::lock_guard lock(process.rescue_mutex);
    if (process.rescue == nullptr && (process.rescue = create<Rescue>()) == nullptr) return ENOMEM;
    Rescue& rescue = *process.rescue;
    if (!snapshot.empty()) return write_file(process, rescue, snapshot.data());

    if (rescue.path.view().empty()) choose_path(process, rescue);
    const int error = write_file(process, rescue, rescue.path.c_str());
    if (std::exchange(rescue.holds_empty_file, false) && error != 0) raw_unlink(rescue.path.c_str());
    if (error != 0) {
        print_message(compose({"cannot write ", rescue.path.view(), ": ", describe_error(error)}));
    } else if (stage != Stage::running && !std::exchange(rescue.announced, stage != Stage::executing)) {
        const bool had_collector = process.record.header().mailbox.output_known != 0;
        print_message(
            compose({had_collector ? "the collector died or is stuck, so its last checkpoint stands; " : "", "wrote ",
                     rescue.path.view(), " without region names; read it with likwid-auto-report"}));
    }
    return error;
}

}  // namespace likwid_auto::core
