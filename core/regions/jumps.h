// A signal handler that interrupts our bookkeeping may never return to it: it may leave by longjmp, or call exit.
#pragma once

namespace likwid_auto::core {

/// Call it before such a jump. Bookkeeping is then allowed again, and first tidies up after the step that was cut
/// short. If none was, the jump may leave a pthread call that waits, and that wait ends here.
void leave_interrupted_bookkeeping() noexcept;

}  // namespace likwid_auto::core
