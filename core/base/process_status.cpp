#include "core/base/process_status.h"

#include <cerrno>
#include <cstring>

#include "core/base/system.h"
#include "core/base/text_buffer.h"

namespace likwid_auto::core {

ProcessStatus ProcessStatus::of(pid_t pid) noexcept {
    TextBuffer<32> path;
    std::array<char, 512> text{};
    raw_read_file((path << "/proc/" << pid << "/stat").c_str(), text);

    // The program's name, in brackets, may hold anything. Field 3 follows the last bracket.
    const char* const name_end = std::strrchr(text.data(), ')');
    if (name_end == nullptr) return {};
    const auto field = [&](int number) {
        const char* at = name_end;
        for (int i = 2; i < number && at != nullptr; ++i) at = std::strchr(at + 1, ' ');
        std::uint64_t value = 0;
        if (at != nullptr) std::from_chars(at + 1, text.data() + text.size(), value);
        return value;
    };
    constexpr int parent_field = 4;
    constexpr int threads_field = 20;
    constexpr int start_time_field = 22;
    const bool main_thread_ended = name_end[2] == 'Z' || name_end[2] == 'X';
    const std::uint64_t threads = field(threads_field) - (main_thread_ended && field(threads_field) != 0 ? 1 : 0);
    return {threads, static_cast<pid_t>(field(parent_field)), field(start_time_field)};
}

pid_t pid_in_proc() noexcept {
    std::array<char, 16> text{};
    pid_t pid = 0;
    if (raw_readlink("/proc/self", text)) std::from_chars(text.begin(), text.end(), pid);
    return pid;
}

bool has_ended(pid_t pid, pid_t in_proc, std::uint64_t start_time) noexcept {
    if (system_call(SYS_kill, pid, 0) != 0 && errno == ESRCH) return true;
    const ProcessStatus status = start_time == 0 ? ProcessStatus{} : ProcessStatus::of(in_proc);
    return status.start_time != 0 && (status.start_time != start_time || status.threads == 0);
}

}  // namespace likwid_auto::core
