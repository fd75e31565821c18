// The baseline for a marker pair: PAPI's high-level calls, on the events that the driver puts in PAPI_EVENTS.
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <papi.h>
#include <perfmon/pfmlib.h>

/// PAPI refuses all events on a CPU that libpfm4 does not know. On such a CPU, this wrapper reports the software PMU as
/// the core PMU.
extern "C" pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t* info) {
    static auto* const original = reinterpret_cast<decltype(&pfm_get_pmu_info)>(dlsym(RTLD_NEXT, "pfm_get_pmu_info"));
    const pfm_err_t result = original(pmu, info);
    if (result != PFM_SUCCESS || pmu != PFM_PMU_PERF_EVENT) return result;
    for (int other = PFM_PMU_NONE; other < PFM_PMU_MAX; ++other) {
        pfm_pmu_info_t known{};
        const bool found = original(static_cast<pfm_pmu_t>(other), &known) == PFM_SUCCESS;
        if (found && known.is_present != 0 && known.type == PFM_PMU_TYPE_CORE) return result;
    }
    info->type = PFM_PMU_TYPE_CORE;
    return result;
}

namespace {

void papi_pair(benchmark::State& state) {
    if (PAPI_hl_region_begin("region") != PAPI_OK || PAPI_hl_region_end("region") != PAPI_OK) {
        return state.SkipWithError("PAPI does not count here");
    }
    for ([[maybe_unused]] auto _ : state) {
        PAPI_hl_region_begin("region");
        PAPI_hl_region_end("region");
    }
}
BENCHMARK(papi_pair)->Iterations(5000);  // PAPI keeps a record of every call.

}  // namespace

BENCHMARK_MAIN();
