#include "core/session/endings.h"

#include "core/base/process_status.h"
#include "core/link/messages.h"
#include "core/record/gpu_plugin.h"
#include "core/regions/jumps.h"
#include "core/regions/life_record.h"
#include "core/session/lifecycle.h"
#include "core/session/results.h"

namespace likwid_auto::core {
namespace {

/// The caller may be a signal handler that interrupted our code, and will not return to it.
template <typename Step>
void bookkeep_at_end(Step&& step) noexcept {
    if (Process* process = unfinished_process()) {
        leave_interrupted_bookkeeping();
        bookkeep([&] { step(*process); });
    }
}

/// Whether another thread may be running the program's code. An OpenMP runtime's workers are idle outside regions.
/// It makes no system call.
bool others_may_run(const Process& process) noexcept {
    const Thread* self = known_thread();
    if (self != nullptr && (self->origin == ThreadOrigin::runtime || self->launch != nullptr)) return true;
    return process.has_unseen_threads || process.program_threads > (self != nullptr ? 1 : 0);
}

/// Such as those that the C library starts for timers.
void look_for_unseen_threads(Process& process) noexcept {
    const std::uint64_t seen = process.measured_threads + (known_thread() != nullptr ? 0U : 1U);
    process.has_unseen_threads = ProcessStatus::of(pid_in_proc()).threads > seen;
}

void write_for_the_last_time(Process& process) noexcept {
    record_all_lives(process, LifeEnd::final);
    write_files(process, Stage::exited);
}

/// Whether the time since exit_begins() is too long to leave out of the profile.
bool exit_was_slow(const Process& process) noexcept {
    constexpr std::uint64_t negligible_ns = 10'000'000;
    const std::uint64_t now_ns = clock_ns();
    return now_ns - process.written_at_exit_ns > std::max(negligible_ns, (now_ns - startup().ns) / 100);
}

}  // namespace

void exit_begins() noexcept {
    bookkeep_at_end([](Process& process) {
        if (process.exiting.exchange(true)) return;
        keep_stderr(true);
        look_for_unseen_threads(process);
        if (!others_may_run(process)) return;
        if (process.gpus_tried && process.gpus != nullptr) process.gpus->finish();
        // A collector that outlived us would be adopted by an ancestor, which would then see it in `wait`.
        if (process.collector.has_hidden_parent() && process.pid != 1) {
            if (!process.finished.exchange(true)) write_for_the_last_time(process);
            return;
        }
        record_all_lives(process, LifeEnd::provisional);
        write_files(process, Stage::exiting);
        look_for_unseen_threads(process);  // The kernel may have been counting one that was just ending.
        process.written_at_exit_ns = clock_ns();
    });
}

void exit_ends() noexcept {
    bookkeep_at_end([](Process& process) {
        if (process.finished.exchange(true)) return;
        if (!others_may_run(process)) return write_for_the_last_time(process);
        if (process.written_at_exit_ns == 0) {
            record_all_lives(process, LifeEnd::final);
        } else if (exit_was_slow(process)) {
            record_own_life(process);
            process.record.append_note("threads that outlived the destructors are measured only until exit began");
        }
        process.record.header().mailbox.stage = Stage::exited;
    });
}

void before_quitting() noexcept {
    bookkeep_at_end([](Process& process) {
        if (process.finished.exchange(true) || others_may_run(process)) return;
        SignalsBlocked::begin();  // For good: without our wait, the process would not have lived to get them.
        write_files(process, Stage::quitting);
    });
}

void before_exec() noexcept {
    if (Process* process = unfinished_process()) bookkeep([&] { write_files(*process, Stage::executing); });
}

void after_failed_exec() noexcept {
    if (Process* process = unfinished_process()) process->record.header().mailbox.stage = Stage::running;
}

}  // namespace likwid_auto::core
