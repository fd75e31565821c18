#include "gpu/energy_meter.h"

#include <fmt/format.h>

#include <utility>

namespace likwid_auto::gpu {
namespace {

/// NVML numbers the devices in its own way and ignores CUDA_VISIBLE_DEVICES, so they are matched by UUID. This is
/// the part after GPU or MIG.
std::string uuid_of(const Driver& driver, int ordinal) {
    CUdevice device = 0;
    CUuuid uuid{};
    if (driver.cuDeviceGet(&device, ordinal) != CUDA_SUCCESS ||
        driver.cuDeviceGetUuid_v2(&uuid, device) != CUDA_SUCCESS)
        return {};
    std::string text;
    for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
        const bool starts_field = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        text += fmt::format("{}{:02x}", starts_field ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
    }
    return text;
}

}  // namespace

EnergyMeter::EnergyMeter(core::GpuHost host, const Driver& driver, const std::vector<int>& devices, Accounts& accounts)
    : host_(host), accounts_(accounts), handles_(devices.size()) {
    try {
        if (const int error = nvml_.emplace().nvmlInit_v2()) throw InputError(nvml_->nvmlErrorString(error));
    } catch (const InputError& error) {
        for (std::size_t slot = 0; slot < devices.size(); ++slot) disable(slot, error.what());
        return;
    }
    for (std::size_t slot = 0; slot < devices.size(); ++slot) {
        const std::string uuid = uuid_of(driver, devices[slot]);
        const int error = nvml_->nvmlDeviceGetHandleByUUID(("GPU" + uuid).c_str(), &handles_[slot]);
        if (error == 0) continue;
        const bool is_partition = nvml_->nvmlDeviceGetHandleByUUID(("MIG" + uuid).c_str(), &handles_[slot]) == 0;
        disable(slot, is_partition ? "it measures only whole GPUs, and this is a MIG instance"
                                   : nvml_->nvmlErrorString(error));
    }
    sample();
}

void EnergyMeter::disable(std::size_t slot, std::string_view cause) {
    handles_[slot] = nullptr;
    accounts_.add_energy(slot, 0, std::nullopt);
    if (!std::exchange(warned_, true)) host_.warn(fmt::format("a GPU's energy is n/a, as NVML failed: {}", cause));
}

void EnergyMeter::sample() {
    for (std::size_t slot = 0; slot < handles_.size(); ++slot) {
        if (handles_[slot] == nullptr) continue;
        unsigned long long millijoules = 0;
        if (const int error = nvml_->nvmlDeviceGetTotalEnergyConsumption(handles_[slot], &millijoules)) {
            disable(slot, nvml_->nvmlErrorString(error));
        } else {
            accounts_.add_energy(slot, core::clock_ns(), millijoules);
        }
    }
}

}  // namespace likwid_auto::gpu
