#include "core/counters/scheduler.h"

#include <sys/prctl.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/system.h"
#include "core/base/text_buffer.h"

namespace likwid_auto::core {
namespace {

/// `text` must be zeroed.
void read_task_file(pid_t thread, std::string_view file, std::span<char> text) noexcept {
    TextBuffer<64> path;
    raw_read_file((path << "/proc/self/task/" << thread << "/" << file).c_str(), text);
}

}  // namespace

bool read_preempted_ns(pid_t thread, std::uint64_t& ns) noexcept {
    std::array<char, 80> text{};  // The time on a CPU, the time in a run queue, and the number of turns.
    read_task_file(thread, "schedstat", text);
    char* rest = text.data();
    std::strtoull(rest, &rest, 10);
    ns = std::strtoull(rest, &rest, 10);
    return std::strtoull(rest, &rest, 10) != 0;
}

void read_thread_name(pid_t thread, std::span<char, 16> name) noexcept {
    if (thread == 0) {
        system_call(SYS_prctl, PR_GET_NAME, name.data());
        return;
    }
    read_task_file(thread, "comm", name);
    std::ranges::replace(name, '\n', '\0');
}

}  // namespace likwid_auto::core
