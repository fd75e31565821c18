// Puts a profile together: the regions with their names, the process, and notes on what is missing.
#pragma once

#include "config/plan/planner.h"
#include "tools/collector/builder/own_cost.h"
#include "tools/collector/builder/sample_builder.h"
#include "tools/collector/builder/time_builder.h"
#include "tools/collector/input/application.h"
#include "tools/collector/input/machine_probes.h"
#include "tools/collector/symbols/construct_names.h"

namespace likwid_auto::collector {

enum class RunState : std::uint8_t { running, exited, killed, replaced };

class ProfileBuilder {
public:
    ProfileBuilder(const Application& application, const config::Planned& planned);

    /// Does the slow part early, while the program runs.
    void name_new_sites(const RecordCopy& record);
    /// Of those that were named since the last call, the indices of the sites that need not be measured.
    [[nodiscard]] std::vector<std::size_t> take_excluded_sites();
    /// Like name_new_sites(), for samples, until `is_late` says that the application waits for us.
    void name_samples(const RecordCopy& record, const SampleSet& samples, const std::function<bool()>& is_late);
    /// `samples` is null if the run is not sampled. They and the recording must be from before the record was read.
    [[nodiscard]] profile::Profile build(const RecordCopy& record, RunState state, const SampleSet* samples = nullptr,
                                         const Recording& recording = {});
    [[nodiscard]] const std::vector<NamedSite>& named_sites() const { return names_.sites(); }
    /// Why OpenMP regions may have gone unseen; empty if there is no sign of that.
    [[nodiscard]] const std::string& unseen_regions_note() const { return unseen_regions_note_; }

private:
    KeptContexts name_and_filter(const RecordCopy& record, profile::Profile& profile) const;
    [[nodiscard]] profile::Usage build_usage(const ProcessCopy& process, std::size_t threads);
    void add_samples(const RecordCopy& record, const SampleSet& samples, const KeptContexts& kept,
                     profile::Profile& profile) const;
    [[nodiscard]] CollectorFacts describe_collector(std::uint64_t build_began_ns, bool is_awaited) const;
    void add_notes(const RecordCopy& record, RunState state, profile::Profile& profile);

    const Application& application_;
    const config::Planned& planned_;
    Modules modules_;
    SiteNames names_;
    ConstructNames construct_names_;
    FrameNames frame_names_{modules_, names_};
    std::optional<CpuTimes> cpu_times_at_start_;
    std::optional<PagePrices> page_prices_;
    std::optional<profile::Machine> machine_;
    std::optional<double> started_at_;  // Worked out once: the report spots copies of a profile by it.
    std::optional<bool> static_runtime_;
    std::string unseen_regions_note_;
    std::size_t sites_judged_ = 0;
    bool has_excluded_sites_ = false;
    std::uint64_t cpu_at_start_ns_ = core::clock_ns(CLOCK_PROCESS_CPUTIME_ID);  // The program has waited for that.
};

}  // namespace likwid_auto::collector
