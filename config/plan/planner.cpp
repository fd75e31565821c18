#include "config/plan/planner.h"

#include <algorithm>

#include "config/machine/cpu_expression.h"
#include "config/plan/group_planner.h"
#include "config/plan/runtime_binding.h"
#include "config/settings/settings_reader.h"
#include "core/counters/perf_event.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

void choose_cpus(Planned& planned, const Variables& variables, const std::vector<int>& allowed_cpus) {
    std::string expression = planned.settings.threads;
    std::string origin = planned.settings.threads_origin;
    const auto of_likwid = variables.find("LIKWID_HWTHREADS");
    if (of_likwid != variables.end()) std::tie(origin, expression) = *of_likwid;
    if (expression.empty()) return;
    try {
        // LIKWID_HWTHREADS is not checked against our mask: LIKWID's launcher has already resolved it, and may have
        // pinned this thread to its first CPU.
        CpuList list = of_likwid != variables.end() ? CpuList{parse_number_list(expression), {}}
                                                    : resolve_cpus(expression, allowed_cpus);
        planned.cpus = std::move(list.cpus);
        for (const auto& warning : list.warnings) planned.warnings.push_back(fmt::format("{}: {}", origin, warning));
    } catch (const InputError& error) {
        planned.problems.push_back(fmt::format("{}: {}: {}", origin, in_quotes(expression), error.what()));
    }
}

void plan_pinning(Planned& planned, const Variables& variables, core::Runtimes runtimes) {
    if (planned.settings.under_likwid) {
        planned.notes.emplace_back("Pinning was left to likwid-perfctr or likwid-pin.");
        return;
    }
    if (planned.cpus.empty()) return;
    core::Plan& plan = *planned.plan;
    const auto length = static_cast<std::uint32_t>(planned.cpus.size());
    if (!variables.contains("OMP_NUM_THREADS")) plan.default_team_size = length;
    const std::string binding = runtime_binding(variables, runtimes);
    if (!binding.empty() && planned.settings.cpus_are_explicit) {
        planned.notes.push_back(fmt::format("Threads were pinned as -C says, and not as {} does.", binding));
    } else if (!binding.empty()) {
        planned.notes.push_back(fmt::format(
            "Pinning was left to the OpenMP runtime, because {} is set; unset it to pin to the CPU list.", binding));
        return;
    }
    plan.cpu_count = length;
    std::ranges::transform(planned.cpus, plan.cpus.begin(), [](int cpu) { return static_cast<std::uint16_t>(cpu); });
}

}  // namespace

Planned make_plan(const std::vector<int>& allowed_cpus, core::Runtimes runtimes) {
    const Variables variables = current_variables();
    ReadSettings read = read_settings(variables);
    Planned planned;
    planned.settings = std::move(read.settings);
    planned.problems = std::move(read.problems);
    planned.warnings = std::move(read.warnings);

    planned.plan = std::make_unique<core::Plan>();
    core::Plan& plan = *planned.plan;
    plan.skip_mask = planned.settings.skip;
    plan.callers = planned.settings.callers;
    plan.debug = planned.settings.debug;
    plan.exact = planned.settings.exact;
    // A trace has every region, also those that the profile leaves out.
    plan.has_filters =
        !(planned.settings.include.empty() && planned.settings.exclude.empty()) && !planned.settings.trace;
    plan.tracing = planned.settings.trace && !planned.settings.pins_only;
    plan.silent = planned.settings.silent;
    plan.markers_may_rotate = !planned.settings.stands_in_for_likwid;
    plan.start_paused = planned.settings.paused;

    choose_cpus(planned, variables, allowed_cpus);
    plan_pinning(planned, variables, runtimes);
    const bool runs_on_list = plan.cpu_count > 0 || (planned.settings.under_likwid && !planned.cpus.empty());
    plan_events(planned, runs_on_list ? planned.cpus : allowed_cpus);
    plan.sampling = plan.perf_available && planned.settings.sampling_hz != 0U;
    if (plan.sampling && !core::has_memory_for_sampling()) {
        plan.sampling = false;
        planned.notes.emplace_back("there are no samples, since 'ulimit -v' is under 128 MiB; raise it");
    }
    return planned;
}

}  // namespace likwid_auto::config
