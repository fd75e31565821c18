#include "core/session/results.h"

#include "core/base/guard.h"
#include "core/record/output_name.h"
#include "core/regions/markers.h"
#include "core/session/rescue.h"

namespace likwid_auto::core {

int write_files(Process& process, Stage stage, std::string_view snapshot) noexcept {
    if (stage == Stage::running && process.finished) return ESRCH;
    if (process.collector.answers()) {
        const int error = process.collector.write_files(stage, snapshot);
        if (process.collector.answers()) return error;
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
    if (!path.starts_with('/') && getcwd(directory.data(), directory.size()) != nullptr)
        absolute << directory.data() << '/';
    absolute << path;
    if (absolute.overflowed()) return -ENAMETOOLONG;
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
