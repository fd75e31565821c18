// likwid-auto-collector: started by the preloaded library, one for each measured process.
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "core/base/system.h"
#include "core/counters/os_counters.h"
#include "tools/collector/service/collector.h"
#include "tools/collector/service/wakeups.h"

namespace {

using namespace likwid_auto;

/// Lets go of all that came from the application: whoever reads its pipes must not wait for us, and its terminal's
/// signals must not end us. Returns a newly opened descriptor of the record. The inherited one shares the application's
/// file lock, so we could not wait for that lock through it.
int detach() {
    const int null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd <= STDERR_FILENO; ++fd) dup2(null, fd);
    core::close_descriptors_from(core::collector_record_fd + 1);
    core::system_call(SYS_setsid);
    static_assert(core::collector_record_fd == 3);
    const int own = open("/proc/self/fd/3", O_RDWR | O_CLOEXEC);
    if (own < 0) return core::collector_record_fd;  // Without /proc we have to poll for the application's end.
    close(core::collector_record_fd);
    return own;
}

/// We keep every module with a region open, whatever limit the application has chosen for itself.
void allow_many_files() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

/// We inherit the application's `ulimit -v`, and a thread's usual stack and heap could leave no room to map the record.
void keep_threads_small() {
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{256} << 10);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

}  // namespace

int main() {
    if (fcntl(core::collector_record_fd, F_GET_SEALS) < 0) {
        std::fputs("likwid-auto-collector is started by liblikwid_auto.so, not by hand. It loads and runs.\n", stderr);
        return 2;
    }
    try {
        allow_many_files();
        keep_threads_small();
        const int record_fd = detach();
        collector::RecordReader record(record_fd);
        core::ticks_from_cpu = record.info().ticks_from_cpu;
        if (chdir(record.info().directory.data()) != 0 && chdir("/") != 0) return 1;
        // While we have one thread: with more, making room for its descriptor would wait milliseconds in the kernel.
        const bool tripwire_works = core::OsCounters::tripwire_works();
        collector::start_wakeups(record.mailbox(), record_fd);
        collector::Collector collector(record);
        collector.run(tripwire_works);
        std::_Exit(0);  // Our other threads may still use the record.
    } catch (const std::exception&) {
        return 1;  // We have no stderr. The library sees that we have gone, and says so.
    }
}
