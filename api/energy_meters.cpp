#include "api/energy_meters.h"

#include "config/events/resolver.h"
#include "config/machine/machine.h"

namespace likwid_auto::api {

EnergyMeters::EnergyMeters(const config::Host& host) {
    constexpr std::array<const char*, domains> events = {"PWR_PKG_ENERGY", "PWR_PP0_ENERGY", "PWR_PP1_ENERGY",
                                                         "PWR_DRAM_ENERGY", "PWR_PLATFORM_ENERGY"};
    const auto system = host.root / "sys/devices/system";
    profile::Machine machine;
    config::read_layout(machine, system, config::read_kernel_cpus(system / "cpu/online"));
    for (const auto& cpu : machine.cpus) socket_of_[cpu.id] = cpu.socket;

    config::EventResolver resolver(host);
    for (std::size_t domain = 0; domain < domains; ++domain) {
        profile::Event event;
        event.name = events[domain];
        const config::ResolvedEvent resolved = resolver.resolve(event);
        if (resolved.source != core::Source::socket_counter) continue;
        for (const auto& part : resolved.parts) {
            for (const int cpu : part.pmu.cpus) {
                auto& counters = counters_[domain][socket_of_[cpu]];
                if (counters.emplace_back(part.encoding, core::PerfTarget{-1, cpu}).error() == 0)
                    units_[domain] = part.scale;
            }
        }
    }
}

std::optional<std::uint64_t> EnergyMeters::read(std::size_t domain, int cpu) const {
    const auto socket = socket_of_.find(cpu);
    if (domain >= domains || socket == socket_of_.end() || !counters_[domain].contains(socket->second))
        return std::nullopt;
    std::uint64_t sum = 0;
    for (const auto& counter : counters_[domain].at(socket->second)) {
        const auto reading = counter.read();
        if (!reading) return std::nullopt;
        sum += reading->count;
    }
    return sum;
}

}  // namespace likwid_auto::api
