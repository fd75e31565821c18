#include "config/events/generic_events.h"

#include <linux/perf_event.h>

#include "support/text.h"

namespace likwid_auto::config {
namespace {

void add_software_events(std::vector<GenericEvent>& events) {
    const auto add = [&](std::string_view names, std::uint64_t config, bool happens_in_kernel = false,
                         core::Source source = core::Source::thread_counter) {
        const core::Encoding encoding{
            .type = PERF_TYPE_SOFTWARE, .exclude_kernel = !happens_in_kernel, .config = config};
        for (const auto name : words(names)) events.push_back({std::string(name), encoding, source});
    };
    add("task-clock", PERF_COUNT_SW_TASK_CLOCK, false, core::Source::task_clock);
    add("page-faults faults", PERF_COUNT_SW_PAGE_FAULTS, false, core::Source::page_faults);
    add("context-switches cs", PERF_COUNT_SW_CONTEXT_SWITCHES, true, core::Source::context_switches);
    add("cpu-clock", PERF_COUNT_SW_CPU_CLOCK);
    add("cpu-migrations migrations", PERF_COUNT_SW_CPU_MIGRATIONS, true);
    add("minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN);
    add("major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    add("alignment-faults", PERF_COUNT_SW_ALIGNMENT_FAULTS);
    add("emulation-faults", PERF_COUNT_SW_EMULATION_FAULTS);
    constexpr std::uint64_t cgroup_switches = 11;  // PERF_COUNT_SW_CGROUP_SWITCHES, which older kernel headers lack.
    add("cgroup-switches", cgroup_switches, true);
}

void add_hardware_events(std::vector<GenericEvent>& events) {
    std::uint64_t config = PERF_COUNT_HW_CPU_CYCLES;  // The list is in the order of perf_hw_id.
    for (const char* names :
         {"cycles cpu-cycles", "instructions", "cache-references", "cache-misses", "branches branch-instructions",
          "branch-misses", "bus-cycles", "stalled-cycles-frontend idle-cycles-frontend",
          "stalled-cycles-backend idle-cycles-backend", "ref-cycles"}) {
        for (const auto name : words(names)) {
            events.push_back({std::string(name), {.type = PERF_TYPE_HARDWARE, .config = config}});
        }
        ++config;
    }
}

void add_cache_events(std::vector<GenericEvent>& events) {
    // In the order of perf_hw_cache_id and perf_hw_cache_op_id.
    constexpr const char* caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
    constexpr const char* accesses[] = {"loads", "stores", "prefetches"};
    constexpr const char* misses[] = {"load-misses", "store-misses", "prefetch-misses"};
    for (std::uint64_t cache = 0; cache < std::size(caches); ++cache) {
        for (std::uint64_t operation = 0; operation < std::size(accesses); ++operation) {
            for (const std::uint64_t missed : {0U, 1U}) {
                events.push_back({fmt::format("{}-{}", caches[cache], (missed != 0 ? misses : accesses)[operation]),
                                  {.type = PERF_TYPE_HW_CACHE, .config = cache | operation << 8 | missed << 16}});
            }
        }
    }
}

}  // namespace

const std::vector<GenericEvent>& generic_events() {
    static const std::vector<GenericEvent> all = [] {
        std::vector<GenericEvent> events;
        add_software_events(events);
        add_hardware_events(events);
        add_cache_events(events);
        return events;
    }();
    return all;
}

}  // namespace likwid_auto::config
