// Reads the devices' energy counters through NVML. A reading can take milliseconds, so no marker call takes one.
#pragma once

#include <optional>
#include <vector>

#include "gpu/accounts.h"
#include "gpu/nvidia.h"

namespace likwid_auto::gpu {

/// Not thread-safe.
class EnergyMeter {
public:
    EnergyMeter(core::GpuHost host, const Driver& driver, const std::vector<int>& devices, Accounts& accounts);

    /// Reads each device's counter and passes the value to Accounts::add_energy().
    void sample();

private:
    void disable(std::size_t slot, std::string_view cause);

    core::GpuHost host_;
    Accounts& accounts_;
    std::optional<Nvml> nvml_;
    std::vector<nvmlDevice_st*> handles_;  // Null for a device without a counter.
    bool warned_ = false;
};

}  // namespace likwid_auto::gpu
