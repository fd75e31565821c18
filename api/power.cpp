// The power_* functions, which read RAPL energy counters.

#include "api/energy_meters.h"
#include "api/entry.h"
#include "config/machine/machine.h"
#include "likwid-auto/likwid.h"
#include "support/text.h"

const char* power_names[NUM_POWER_DOMAINS] = {"PKG", "PP0", "PP1", "DRAM", "PLATFORM"};

namespace likwid_auto::api {
namespace {

struct PowerState {
    PowerInfo info{};
    std::optional<EnergyMeters> meters;
};

double cpufreq_mhz(int cpu, const char* file) {
    const auto khz = config::first_line(fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/{}", cpu, file));
    return parse_number<double>(khz).value_or(0) / 1000;
}

PowerInfo describe_power(const EnergyMeters& meters, int cpu) {
    PowerInfo info{};
    info.baseFrequency = cpufreq_mhz(cpu, "base_frequency");
    info.minFrequency = cpufreq_mhz(cpu, "cpuinfo_min_freq");
    info.statusRegWidth = 64;  // The kernel extends the counter to 64 bits.
    info.numDomains = NUM_POWER_DOMAINS;
    for (std::size_t index = 0; index < EnergyMeters::domains; ++index) {
        PowerDomain& domain = info.domains[index];
        domain.type = static_cast<PowerType>(index);
        domain.energyUnit = meters.joules_per_count(index);
        if (domain.energyUnit == 0) continue;
        domain.supportFlags = POWER_DOMAIN_SUPPORT_STATUS;
        info.hasRAPL = 1;
    }
    return info;
}

int read_energy(PowerData* data, std::uint64_t PowerData::*field, int cpu, PowerType type) {
    if (data == nullptr) return -EINVAL;
    return guarded(-EIO, [&] {
        const auto& state = global<PowerState>();
        if (field == &PowerData::before) *data = {-1, 0, 0};  // A failed start must read as NaN, not as 0 J.
        if (!state.meters || state.info.hasRAPL == 0) return -EIO;
        const auto count = state.meters->read(static_cast<std::size_t>(type), cpu);
        if (!count) return -EFAULT;
        data->*field = *count;
        if (field == &PowerData::before) data->domain = static_cast<int>(type);
        return 0;
    });
}

}  // namespace
}  // namespace likwid_auto::api

using namespace likwid_auto;
using namespace likwid_auto::api;

int power_init(int cpu) {
    if (cpu < 0) return -EINVAL;
    return guarded(-EIO, [&] {
        auto& state = global<PowerState>();
        if (!state.meters) state.info = describe_power(state.meters.emplace(config::this_host()), cpu);
        return state.info.hasRAPL;
    });
}

void power_finalize() {
    guarded([] {
        global<PowerState>().meters.reset();
        global<PowerState>().info = {};
    });
}

PowerInfo_t get_powerInfo() { return &global<PowerState>().info; }

int power_start(PowerData_t data, int cpu, PowerType type) { return read_energy(data, &PowerData::before, cpu, type); }

int power_stop(PowerData_t data, int cpu, PowerType type) { return read_energy(data, &PowerData::after, cpu, type); }

double power_getEnergyUnit(int domain) {
    return guarded(not_a_number, [&] {
        const PowerDomain* found = element(global<PowerState>().info.domains, domain);
        return found != nullptr && found->energyUnit != 0 ? found->energyUnit : not_a_number;
    });
}

double power_printEnergy(const PowerData* data) {
    if (data == nullptr || data->after < data->before) return not_a_number;
    return static_cast<double>(data->after - data->before) * power_getEnergyUnit(data->domain);
}
