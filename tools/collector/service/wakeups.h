// All that wakes the collector besides the application: its end, and signals. Each rings the mailbox's doorbell.
#pragma once

#include "core/record/record.h"

namespace likwid_auto::collector {

/// Call once. `record_fd` must be a description of the record that is not the application's.
void start_wakeups(core::Mailbox& mailbox, int record_fd);

/// Whether the application's address space has gone, by exit, a signal or exec.
[[nodiscard]] bool record_abandoned();
/// Whether a signal has asked us to end since the last call.
[[nodiscard]] bool take_termination_notice();

/// Shows a waiting application that we are alive, for as long as the object is.
class Heartbeat {
public:
    Heartbeat();
    ~Heartbeat();
    Heartbeat(const Heartbeat&) = delete;
    Heartbeat& operator=(const Heartbeat&) = delete;
};

}  // namespace likwid_auto::collector
