#include "core/session/restrictions.h"

#include "core/link/collector_spawn.h"
#include "core/link/messages.h"
#include "core/regions/pinning.h"
#include "core/session/lifecycle.h"
#include "core/session/results.h"
#include "core/state/thread.h"

namespace likwid_auto::core {
namespace {

void tell_collector(Question news) noexcept {
    Answer unused;
    if (Process* process = unfinished_process()) (void)process->collector.ask(news, 0, unused);
}

}  // namespace

void before_seccomp_filter() noexcept {
    // Behind the filter, we could not clear away the hidden parent that such an ancestor makes necessary.
    const bool may_start = !may_be_vfork_child() && !ancestor_adopts_orphans();
    if (!is_sandboxed() && (may_start || unfinished_process() != nullptr)) {
        // No collector can start afterwards, and the first region may be yet to come. But it may never come, as in a
        // wrapper that goes on to exec, so what the start has to say goes only into the profile.
        mute_messages(running_process() == nullptr);
        with_thread([](Thread& thread) {
            unpin();  // Its new threads would be confined to its CPU.
            tell_collector(Question::entering_sandbox);
            thread.process->report_sandbox();
        });
        mute_messages(false);
    }
    begin_sandbox();
}

void after_seccomp_filter(bool installed) noexcept {
    if (!installed) return cancel_sandbox();
    with_known_thread([](Thread& thread) { thread.process->report_sandbox(); });
}

void before_strict_seccomp() noexcept {
    bookkeep([] {
        if (Process* process = unfinished_process())
            process->tell({"a thread asks for seccomp's strict mode, in which it cannot be measured"});
    });
}

void after_strict_seccomp() noexcept { in_profiler = true; }

void before_changing_user() noexcept {
    bookkeep([] {
        Process* process = unfinished_process();
        if (process == nullptr || system_call(SYS_geteuid) != 0 || process->has_changed_user.exchange(true)) return;
        // This may be the last checkpoint that can go into the output directory.
        if (process->collector.answers()) write_files(*process, Stage::running);
    });
}

void after_changing_user() noexcept {
    bookkeep([] { tell_collector(Question::changed_user); });
}

void after_switching_perf_events() noexcept {
    with_known_thread([](Thread& thread) {
        thread.instruments.os.restore();
        thread.instruments.counters.restore();
        thread.process->sockets.restore();
    });
}

void before_forbidding_cpu_counter() noexcept {
    const Process* process = running_process();
    stop_reading_cpu_counter(process == nullptr ? nullptr : &process->anchor);
}

}  // namespace likwid_auto::core
