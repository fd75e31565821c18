#include "tools/collector/input/application.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "config/machine/machine.h"
#include "config/settings/settings_reader.h"
#include "core/base/process_status.h"
#include "core/base/table.h"
#include "core/base/text_buffer.h"
#include "core/record/launcher_protocol.h"
#include "profile/marker_file.h"
#include "support/text.h"

namespace likwid_auto::collector {
namespace {

std::vector<std::string> strings_of(int pid, std::string_view file) {
    std::ifstream stream(fmt::format("/proc/{}/{}", pid, file));
    std::vector<std::string> strings;
    for (std::string text; std::getline(stream, text, '\0');) strings.push_back(text);
    return strings;
}

/// The environment that a process started with, so a shell in which the user exported the variable does not count.
bool started_with_preload(int pid) {
    return std::ranges::any_of(strings_of(pid, "environ"), [](const std::string& variable) {
        return variable.starts_with("LD_PRELOAD=") && variable.find("liblikwid_auto") != std::string::npos;
    });
}

std::uint64_t process_identity(int pid) {
    return core::mix(core::mix(core::hash_text(config::host_name()), static_cast<std::uint64_t>(pid)),
                     core::ProcessStatus::of(pid).start_time);
}

int outermost_preloaded_ancestor(int pid) {
    for (int parent = 0; (parent = core::ProcessStatus::of(pid).parent) > 0 && started_with_preload(parent);)
        pid = parent;
    return pid;
}

std::uint64_t find_run(const core::ProcessInfo& info, int root) {
    if (info.run != 0) return info.run;
    if (const char* directory = std::getenv(core::run_directory_variable)) return core::hash_text(directory);
    // Without /proc nothing ties processes together, and only the time tells them apart.
    return root == 0 ? core::mix(info.start_ns, 0) : process_identity(root);
}

/// On the wall clock, and never too early: the kernel rounds a process's start down to its clock's tick.
std::uint64_t find_run_start_ns(const core::ProcessInfo& info, int root) {
    const std::uint64_t root_ticks = core::ProcessStatus::of(root).start_time;
    const auto tick_ns = static_cast<std::uint64_t>(1'000'000'000 / sysconf(_SC_CLK_TCK));
    const std::uint64_t now_ns = core::clock_ns(CLOCK_REALTIME);
    const std::uint64_t root_age_ns =
        root_ticks == 0 ? 0 : core::elapsed((root_ticks + 1) * tick_ns, core::clock_ns(CLOCK_BOOTTIME));
    return now_ns - std::max(root_age_ns, core::elapsed(info.start_ns, core::clock_ns()));
}

}  // namespace

Application::Application(const core::ProcessInfo& info)
    : info_(info),
      command_(strings_of(info.pid_in_proc, "cmdline")),
      program_(command_.empty() || command_[0].empty() ? "program" : core::base_name(command_[0])),
      start_time_(core::ProcessStatus::of(info.pid_in_proc).start_time) {
    const int pid = info.pid_in_proc;
    std::ifstream name_file(fmt::format("/proc/{}/comm", pid));
    std::getline(name_file, thread_name_);
    const int root = outermost_preloaded_ancestor(pid);
    run_ = find_run(info, root);
    run_start_ns_ = find_run_start_ns(info, root);
    // The last part tells a process from the one that it becomes by exec.
    token_ = fmt::format("{:x}.{}.{:x}.{:x}{}", run_, pid, process_identity(pid), info.start_ns, profile::token_suffix);
    for (std::size_t cpu = 0; cpu < core::max_cpus; ++cpu) {
        if (info.allowed.has(cpu)) allowed_cpus_.push_back(static_cast<int>(cpu));
    }
}

std::uint64_t Application::job_launcher() const {
    const auto rank_of = [](int pid) { return config::find_rank(config::to_variables(strings_of(pid, "environ"))); };
    const auto own_rank = rank_of(info_.pid_in_proc);
    int pid = info_.pid_in_proc;
    while (pid > 0 && own_rank && rank_of(pid) == own_rank) pid = core::ProcessStatus::of(pid).parent;
    return process_identity(pid);
}

bool Application::has_ended() const { return core::has_ended(info_.pid, info_.pid_in_proc, start_time_); }

bool Application::must_keep(std::string_view other_token, std::uint64_t written_ns) const {
    const auto parts = split(other_token, '.');
    if (parts.size() != 4) return false;
    if (parts[0] == fmt::format("{:x}", run_)) return true;
    // A file written since the run began may be from an ancestor that ended before we could identify it, such as a
    // daemon's parent. A time in the future comes from another machine's clock, and proves nothing.
    if (written_ns > run_start_ns_ && written_ns <= core::clock_ns(CLOCK_REALTIME)) return true;
    const int pid = parse_number<int>(parts[1]).value_or(0);
    return core::ProcessStatus::of(pid).threads != 0 && parts[2] == fmt::format("{:x}", process_identity(pid));
}

}  // namespace likwid_auto::collector
