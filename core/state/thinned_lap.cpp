#include "core/state/thinned_lap.h"

#include "core/base/system.h"

namespace likwid_auto::core {

void PulseWatch::ask_for_pulse() const noexcept {
    Pulse& pulse = header_->pulse;
    if (pulse.is_wanted.load(std::memory_order_relaxed) != 0) return;
    pulse.is_wanted = 1;
    if (pulse.beat != 0) return;  // A collector that is just stopping looks at the wish once more.
    ++header_->mailbox.trace_doorbell;
    system_call(SYS_futex, &header_->mailbox.trace_doorbell, FUTEX_WAKE, 1);  // A sandbox may forbid even this call.
}

}  // namespace likwid_auto::core
