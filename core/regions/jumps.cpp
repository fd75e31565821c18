#include "core/regions/jumps.h"

#include "core/regions/blocking.h"
#include "core/regions/scopes.h"
#include "core/regions/thinning.h"

namespace likwid_auto::core {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local Thread* interrupted_thread = nullptr;

Thread* resume() noexcept {
    const SignalsBlocked blocked;
    resume_thread = nullptr;
    Thread* thread = std::exchange(interrupted_thread, nullptr);
    if (thread == nullptr || thread->process != running_process()) return nullptr;
    const int application_errno = errno;
    repair_scopes(*thread);
    end_thinned_lap(*thread);
    (void)thread->instruments.os.sample_from_kernel();  // Its last reading may have been stored only in part.
    thread->log_state(ticks());
    errno = application_errno;
    return this_thread = thread;
}

}  // namespace

void leave_interrupted_bookkeeping() noexcept {
    if (!in_profiler) return end_blocking();
    // With signals blocked, this is a handler for a fault in our code, and we may hold a lock.
    if (SignalsBlocked::on_this_thread()) return;
    // The repair waits until the thread is next needed. The jump may stay within the handler, which then returns, and
    // the step finishes after all.
    if (this_thread != nullptr) {
        interrupted_thread = this_thread;
        resume_thread = resume;
        this_thread = thinned_thread = nullptr;
    }
    keep_order();
    in_profiler = false;
}

}  // namespace likwid_auto::core
