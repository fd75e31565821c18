// Affinity domains, CPU expressions and pinning.
#include <sched.h>

#include <algorithm>
#include <deque>
#include <set>
#include <span>

#include "api/entry.h"
#include "api/layout.h"
#include "config/machine/cpu_expression.h"
#include "core/base/cpu_mask.h"
#include "likwid-auto/likwid.h"
#include "support/text.h"

namespace likwid_auto::api {
namespace {

struct AffinityState {
    AffinityDomains summary{};
    std::vector<AffinityDomain> domains;
    std::deque<std::string> tags;  // `domains` points into `tags` and `lists`.
    std::deque<std::vector<int>> lists;
};

void add_domain(AffinityState& state, const config::Domain& domain) {
    std::set<int> cores;
    for (const auto& thread : domain.threads) cores.insert(thread.core);
    state.domains.push_back(
        {state.tags.emplace_back(domain.name).data(), static_cast<std::uint32_t>(domain.threads.size()),
         static_cast<std::uint32_t>(cores.size()), state.lists.emplace_back(ids_of(domain.threads)).data()});
}

AffinityDomains summarise(AffinityState& state, const config::Topology& machine) {
    const auto count = [&](char letter) { return static_cast<std::uint32_t>(machine.count_domains(letter)); };
    const auto threads = static_cast<std::uint32_t>(machine.threads.size());
    const auto cores =
        static_cast<std::uint32_t>(std::ranges::count(machine.threads, 0, &config::HardwareThread::sibling));
    return {.numberOfSocketDomains = count('S'),
            .numberOfNumaDomains = count('M'),
            .numberOfProcessorsPerSocket = threads / count('S'),
            .numberOfCacheDomains = count('C'),
            .numberOfCoresPerCache = cores / count('C'),
            .numberOfProcessorsPerCache = threads / count('C'),
            .numberOfCudaDomains = 0,
            .numberOfRocmDomains = 0,
            .numberOfAffinityDomains = static_cast<std::uint32_t>(state.domains.size()),
            .domains = state.domains.data()};
}

/// Copies up to `capacity` of the numbers that `resolve()` returns to `list`, and returns how many. If `resolve`
/// throws, it prints the error with `text` and returns 0.
int store_list(const char* text, int* list, int capacity, const auto& resolve) {
    if (text == nullptr || list == nullptr || capacity <= 0) return 0;
    return guarded(0, [&] {
        try {
            const std::vector<int> numbers = resolve();
            const int count = std::min(capacity, static_cast<int>(numbers.size()));
            std::copy_n(numbers.begin(), count, list);
            return count;
        } catch (const InputError& error) {
            throw InputError(in_quotes(text) + ": " + error.what());
        }
    });
}

int store_domain_numbers(char letter, const char* text, int* list, int capacity) {
    return store_list(text, list, capacity, [&] {
        std::string digits = upper(text);
        std::ranges::replace(digits, letter, ' ');
        auto numbers = config::parse_number_list(digits);
        if (const int highest = std::ranges::max(numbers); highest >= layout().count_domains(letter)) {
            throw InputError(fmt::format("there is no domain {}{}", letter, highest));
        }
        return numbers;
    });
}

}  // namespace
}  // namespace likwid_auto::api

using namespace likwid_auto;
using namespace likwid_auto::api;

int affinity_init() {
    return guarded(-ENODEV, [] {
        auto& state = global<AffinityState>();
        if (!state.domains.empty()) return 0;
        for (const auto& domain : layout().domains) add_domain(state, domain);
        state.summary = summarise(state, layout());
        return 0;
    });
}

void affinity_finalize() {
    guarded([] { global<AffinityState>() = {}; });
}

AffinityDomains_t get_affinityDomains() {
    affinity_init();
    return &global<AffinityState>().summary;
}

void affinity_pinProcesses(int count, const int* cpus) {
    if (cpus == nullptr || count <= 0) return;
    core::CpuMask mask;
    for (const int cpu : std::span(cpus, static_cast<std::size_t>(count))) mask.add(static_cast<std::size_t>(cpu));
    if (!mask.apply_to_this_thread()) warn("cannot pin the thread: it may use no such CPU");
}

void affinity_pinThread(int cpu) { affinity_pinProcesses(1, &cpu); }

void affinity_pinProcess(int cpu) { affinity_pinProcesses(1, &cpu); }

int affinity_threadGetProcessorId() { return sched_getcpu(); }

int affinity_processGetProcessorId() { return sched_getcpu(); }

int cpustr_to_cpulist(const char* expression, int* cpus, int capacity) {
    return store_list(expression, cpus, capacity, [&] {
        auto list = config::resolve_cpus(expression, layout(), config::PlainNumbers::logical_in_mask);
        for (const auto& warning : list.warnings) warn(warning);
        return list.cpus;
    });
}

int nodestr_to_nodelist(const char* list, int* nodes, int capacity) {
    return store_domain_numbers('M', list, nodes, capacity);
}

int sockstr_to_socklist(const char* list, int* sockets, int capacity) {
    return store_domain_numbers('S', list, sockets, capacity);
}
