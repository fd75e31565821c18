#include "tools/report/watch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <tuple>
#include <utility>

#include "support/unicode.h"
#include "tools/report/input/inputs.h"
#include "tools/report/report.h"

namespace likwid_auto::report {
namespace {

using Stamps = std::vector<std::tuple<ino_t, off_t, time_t, long>>;

/// The files are polled, since inotify does not see another machine's writes. Each is opened before the stat, which
/// makes NFS refresh its cached attributes.
Stamps stamps_of(const Paths& files) {
    Stamps stamps;
    for (const auto& file : files) {
        struct stat status {};
        const int descriptor = open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (descriptor >= 0) {
            fstat(descriptor, &status);
            close(descriptor);
        }
        stamps.emplace_back(status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
    return stamps;
}

/// A process that is killed together with its collector changes no file.
bool any_has_died(const std::vector<Source>& running) {
    return std::ranges::any_of(running, [](const Source& source) {
        return profile::liveness(source.process, source.token, source.path) != profile::Liveness::live;
    });
}

}  // namespace

void watch(const Paths& paths, const Options& options, double interval_s,
           const std::function<void(const Report&)>& show) {
    constexpr int tries = 3;  // A shared file system can fail a read while the file is being replaced.
    Stamps shown;
    std::vector<Source> running;
    bool announced = false;
    for (int failures = 0;; std::this_thread::sleep_for(std::chrono::duration<double>(interval_s))) {
        try {
            Stamps stamps = stamps_of(find_results(paths));
            if (stamps == shown && running.empty()) return;
            if (stamps == shown && !any_has_died(running)) continue;
            const Report report = load_report(paths, options);
            show(report);
            running = report.sources;
            std::erase_if(running, [](const Source& source) { return !source.process.running; });
            // A marker file can appear a moment before its profile, so after a plain one, poll once more.
            if (running.empty() && std::ranges::none_of(report.sources, &Source::plain)) return;
            shown = std::move(stamps);
            failures = 0;
        } catch (const NoResults& nothing) {
            if (!std::exchange(announced, true)) {
                fmt::print(stderr, "Waiting for the first checkpoint ({})\n", legible(nothing.what()));
            }
        } catch (const InputError&) {
            if (++failures == tries) throw;
        }
    }
}

}  // namespace likwid_auto::report
