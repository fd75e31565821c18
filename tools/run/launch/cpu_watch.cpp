#include "tools/run/launch/cpu_watch.h"

#include <sys/resource.h>

#include <chrono>
#include <thread>

#include "config/machine/machine.h"
#include "config/machine/topology.h"
#include "support/text.h"
#include "tools/run/cli/messages.h"
#include "tools/run/launch/preparation.h"

namespace likwid_auto::run {

CpuWatch::CpuWatch(const Request& request, const config::Planned& planned)
    : planned_(planned), machine_(config::describe_machine(config::current_affinity())) {
    const std::vector<int> listed = request.measured_cpus  ? cpus_of_flag("-c", *request.measured_cpus)
                                    : planned.cpus.empty() ? config::current_affinity()
                                                           : planned.cpus;
    for (const int cpu : listed) {
        if (std::ranges::count(cpus_, cpu) == 0) cpus_.push_back(cpu);
    }
    if (request.name == Name::likwid_perfctr &&
        (request.stethoscope || (request.measured_cpus && !request.command_only))) {
        whole_cpus_ = counting::may_count_whole_cpu(cpus_.front());
        const std::string remedy =
            "to count all that runs on the CPUs, set kernel.perf_event_paranoid to 0 or grant CAP_PERFMON";
        if (!whole_cpus_ && request.stethoscope) throw InputError("-S: " + remedy);
        if (!whole_cpus_ && !request.markers) tell("counting only the command; " + remedy);
    }
    core::ticks_from_cpu = core::cpu_has_steady_counter();
    anchor_ = core::ClockAnchor::now();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    measure_clock();
}

void CpuWatch::measure_clock() {
    if (core::ticks_from_cpu) machine_.clock_hz = 1e9 / anchor_.ns_per_tick();
}

void CpuWatch::tell(const std::string& message) const {
    if (!planned_.settings.silent) say(message);
}

void CpuWatch::start(pid_t command) noexcept {
    rlimit descriptors{};  // Each event needs one for each CPU. The command keeps the limit that it was forked with.
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
    for (std::size_t group = 0; group < planned_.groups.size(); ++group) {
        groups_.push_back(counting::open_on_cpus(planned_.groups[group], planned_.plan->groups[group],
                                                 counting::socket_counters_of(*planned_.plan, group), cpus_,
                                                 {whole_cpus_ ? -1 : command}));
        for (const std::string& failure : groups_.back().failures) tell(failure);
    }
    for (counting::GroupOnCpus& group : groups_) {
        for (counting::CpuCounters& cpu : group.cpus) cpu.advance();
    }
    started_ns_ = read_ns_ = core::clock_ns();
}

CpuWatch::Interval CpuWatch::read() {
    const std::uint64_t now_ns = core::clock_ns();
    Interval interval{static_cast<double>(now_ns - std::exchange(read_ns_, now_ns)) / 1e9,
                      static_cast<double>(now_ns - started_ns_) / 1e9,
                      {}};
    bool estimated = false;
    for (counting::GroupOnCpus& group : groups_) {
        auto& counts = interval.counts.emplace_back();
        for (counting::CpuCounters& cpu : group.cpus)
            estimated |= std::ranges::any_of(counts.emplace_back(cpu.advance()),
                                             [](const auto& count) { return count.coverage < 0.99; });
    }
    if (estimated && !std::exchange(told_of_estimates_, true))
        say("some counts are estimates, since their events took turns on the PMU");
    measure_clock();
    return interval;
}

}  // namespace likwid_auto::run
