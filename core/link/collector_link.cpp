#include "core/link/collector_link.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "core/base/process_status.h"
#include "core/link/collector_spawn.h"
#include "core/link/messages.h"

namespace likwid_auto::core {
namespace {

constexpr long look_again_ms = 20;
constexpr long start_silence_limit_ms = 10'000;  // Loading it from a busy parallel file system can take seconds.
constexpr long write_silence_limit_ms = 3000;
constexpr long wait_limit_ms = 20'000;  // A slower collector finishes after the application has gone.

long now_ms() noexcept { return static_cast<long>(clock_ns() / 1'000'000); }

}  // namespace

bool CollectorLink::is_running() const noexcept { return pid_ > 0 && !has_ended(pid_, pid_, start_time_); }

CollectorLink::Reply CollectorLink::await_reply(long silence_limit_ms) const noexcept {
    long waited_ms = 0;
    long silent_ms = 0;
    std::uint32_t heartbeat = mailbox_->heartbeat;
    for (std::uint32_t served = 0; (served = mailbox_->served) != requests_;) {
        if (silent_ms > silence_limit_ms) return Reply::stuck;
        if (waited_ms > wait_limit_ms) return Reply::late;
        const long before_ms = now_ms();
        futex_wait(mailbox_->served, served, look_again_ms);
        if (mailbox_->served != requests_ && !is_running() && mailbox_->served != requests_) return Reply::dead;
        // A far longer sleep than we asked for means that the whole job was suspended, so that time does not count.
        const long slept_ms = std::min(now_ms() - before_ms, 5 * look_again_ms);
        waited_ms += slept_ms;
        silent_ms = heartbeat == mailbox_->heartbeat ? silent_ms + slept_ms : 0;
        heartbeat = mailbox_->heartbeat;
    }
    print_lines({mailbox_->message.data(), strnlen(mailbox_->message.data(), mailbox_->message.size())});
    return Reply::given;
}

int CollectorLink::try_start(int record_fd, bool library_path) noexcept {
    int error = spawn_collector(record_fd, *mailbox_, library_path);
    pid_ = mailbox_->collector_pid;
    hidden_parent_ = mailbox_->hidden_parent_pid;
    if (error == 0) {
        start_time_ = pid_in_proc() == getpid() ? ProcessStatus::of(pid_).start_time : 0;
        const Reply reply = await_reply(start_silence_limit_ms);
        if (reply == Reply::given) return 0;
        if (reply != Reply::dead)
            system_call(SYS_kill, pid_, SIGKILL);  // We will write the file ourselves, and there must be one writer.
        error = reply == Reply::dead ? ECHILD : ETIMEDOUT;
    }
    reap_hidden_parent(hidden_parent_);
    return error;
}

int CollectorLink::start(int record_fd, Mailbox& mailbox) noexcept {
    mailbox_ = &mailbox;
    // The collector may need the application's LD_LIBRARY_PATH to find its libraries, as on a cluster. But that path
    // may also lead to an older libstdc++, so if the collector does not start we try without it.
    int error = try_start(record_fd, true);
    if (error == ECHILD && std::getenv("LD_LIBRARY_PATH") != nullptr) error = try_start(record_fd, false);
    raw_close(record_fd);
    answers_ = error == 0;
    return error;
}

void CollectorLink::wake() const noexcept {
    if (!answers_) return;
    ++mailbox_->doorbell;
    futex_wake(mailbox_->doorbell);
}

int CollectorLink::write_files(Stage stage, std::string_view snapshot, bool of_gpus) noexcept {
    const std::lock_guard lock(mutex_);
    if (!answers_) return ETIMEDOUT;
    if (snapshot.size() >= mailbox_->snapshot_path.size()) return ENAMETOOLONG;
    mailbox_->snapshot_path[snapshot.copy(mailbox_->snapshot_path.data(), snapshot.size())] = '\0';
    mailbox_->snapshot_of_gpus = of_gpus;
    mailbox_->stage = stage;
    const int error = send(Question::none) ? mailbox_->error : ETIMEDOUT;
    if (stage == Stage::exited || stage == Stage::quitting) reap_hidden_parent(hidden_parent_);
    return error;
}

bool CollectorLink::ask(Question question, std::uint32_t subject, Answer& answer) noexcept {
    const std::lock_guard lock(mutex_);
    if (!answers_) return false;
    mailbox_->subject = subject;
    if (!send(question)) return false;
    answer = mailbox_->answer;
    return true;
}

bool CollectorLink::send(Question question) noexcept {
    mailbox_->question = question;
    mailbox_->requested = ++requests_;
    wake();
    const Reply reply = await_reply(write_silence_limit_ms);
    // We kill it only if we know its start time. Otherwise its pid might belong to another process by now.
    if (reply == Reply::stuck && start_time_ != 0) system_call(SYS_kill, pid_, SIGKILL);
    return answers_ = reply == Reply::given;
}

}  // namespace likwid_auto::core
