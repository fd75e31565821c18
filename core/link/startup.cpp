#include "core/link/startup.h"

#include <pthread.h>
#include <sys/resource.h>

#include "core/base/system.h"
#include "core/counters/scheduler.h"
#include "core/link/messages.h"

namespace likwid_auto::core {
namespace {

constinit Startup facts;
constinit pthread_once_t facts_taken = PTHREAD_ONCE_INIT;

void start_clocks() noexcept {
    facts.ns = clock_ns();
    facts.thread = thread_id();
    facts.usage = ThreadUsage::now();
    facts.preempted_ns = 0;
}

void take_facts() {
    facts.allowed = CpuMask::of_this_thread();
    if (system_call(SYS_getcwd, facts.directory.data(), facts.directory.size()) < 0 || facts.directory[0] != '/') {
        // Writing there will fail, and this name makes the error message say why.
        constexpr std::string_view lost = "/(deleted or unreachable working directory)";
        facts.directory[lost.copy(facts.directory.data(), lost.size())] = '\0';
    }
    recognise_stderr();
    start_clocks();
    // A thread waits for a CPU only after a context switch, so a new process need not pay for asking.
    constexpr std::uint64_t few_switches = 2;
    if (facts.usage.context_switches > few_switches) (void)read_preempted_ns(facts.thread, facts.preempted_ns);
}

}  // namespace

ThreadUsage ThreadUsage::now() noexcept {
    rusage usage{};
    if (system_call(SYS_getrusage, RUSAGE_THREAD, &usage) != 0) return {};
    return {clock_ns(CLOCK_THREAD_CPUTIME_ID), static_cast<std::uint64_t>(usage.ru_minflt + usage.ru_majflt),
            static_cast<std::uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw), to_ns(usage.ru_stime)};
}

const Startup& startup() noexcept {
    pthread_once(&facts_taken, take_facts);
    return facts;
}

void restart_after_fork(std::uint64_t run) noexcept {
    if (run != 0) facts.run = run;
    start_clocks();
}

}  // namespace likwid_auto::core
