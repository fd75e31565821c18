// The application's side of the mailbox: requests to its collector. Every wait is bounded.
#pragma once

#include "core/base/mutex.h"
#include "core/base/system.h"
#include "core/record/record.h"

namespace likwid_auto::core {

class CollectorLink {
public:
    /// Starts the collector and waits for the plan. Returns 0 or an errno value. Closes `record_fd`.
    int start(int record_fd, Mailbox& mailbox) noexcept;

    /// Whether there is a collector, and it has answered every request so far.
    [[nodiscard]] bool answers() const noexcept { return answers_; }

    /// See core/link/collector_spawn.cpp.
    [[nodiscard]] bool has_hidden_parent() const noexcept { return hidden_parent_ > 0; }

    /// Tells it of new entries, so that it can name them while the program runs.
    void wake() const noexcept;

    /// Has the files written, and prints what the collector has to say. A `snapshot` path asks for a copy there.
    /// Returns 0 or an errno value: ETIMEDOUT if the collector is dead or stuck.
    int write_files(Stage stage, std::string_view snapshot = {}, bool of_gpus = false) noexcept;

    /// False if the collector is dead or stuck.
    [[nodiscard]] bool ask(Question question, std::uint32_t subject, Answer& answer) noexcept;

private:
    enum class Reply : std::uint8_t { given, dead, stuck, late };

    int try_start(int record_fd, bool library_path) noexcept;
    bool send(Question question) noexcept;
    [[nodiscard]] Reply await_reply(long silence_limit_ms) const noexcept;
    [[nodiscard]] bool is_running() const noexcept;

    Mutex mutex_;
    Mailbox* mailbox_ = nullptr;
    pid_t pid_ = 0;
    pid_t hidden_parent_ = 0;
    std::uint64_t start_time_ = 0;  // 0 if /proc does not tell.
    std::uint32_t requests_ = 1;
    std::atomic<bool> answers_{false};
};

}  // namespace likwid_auto::core
