#include "core/session/results.h"

#include "core/base/guard.h"
#include "core/markers/markers.h"
#include "core/record/output_name.h"
#include "core/session/rescue.h"

namespace likwid_auto::core {
namespace {

/// The collector checks users and groups. Other limits on the program, such as Landlock's, show only when it tries.
int try_writing_beside(std::string_view path) noexcept {
    PathBuffer trial;
    path.remove_suffix(base_name(path).size());
    trial << path << ".likwid-auto-" << getpid() << ".tmp";
    const SignalsBlocked blocked;
    const int fd = raw_open(trial.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (fd < 0) return errno == EACCES || errno == EPERM || errno == EROFS ? errno : 0;
    raw_close(fd);
    raw_unlink(trial.c_str());
    return 0;
}

}  // namespace

int write_files(Process& process, Stage stage, std::string_view snapshot) noexcept {
    if (stage == Stage::running && process.finished) return ESRCH;
    if (process.collector.answers()) {
        const int error = process.collector.write_files(stage, snapshot);
        // EXDEV: the program sees other files than the collector does, as after chroot.
        if (process.collector.answers() && (error != EXDEV || snapshot.empty())) return error;
    }
    return write_without_collector(process, stage, snapshot);
}

void close_markers() noexcept {
    bookkeep([] {
        if (Process* process = running_process()) write_files(*process, Stage::running);
    });
}

int write_snapshot(Process& process, std::string_view path, bool of_gpus) noexcept {
    if (path.empty()) return -ENOENT;
    Path directory{};
    PathBuffer absolute;
    if (!path.starts_with('/') && system_call(SYS_getcwd, directory.data(), directory.size()) > 0 &&
        directory[0] == '/')
        absolute << directory.data() << '/';
    absolute << path;
    if (absolute.overflowed()) return -ENAMETOOLONG;
    if (const int error = try_writing_beside(absolute.view())) return -error;
    if (!of_gpus || process.finished) return -write_files(process, Stage::running, absolute.view());
    return -process.collector.write_files(Stage::running, absolute.view(), true);
}

int write_marker_file(std::string_view path) noexcept {
    int result = marker_error;
    bookkeep([&] {
        Process* process = running_process();
        if (path.data() != nullptr && process != nullptr && process->has_regions)
            result = write_snapshot(*process, path, false);
    });
    return result;
}

}  // namespace likwid_auto::core
