// The collector's life: hand over the plan, then write the files whenever there is cause, until the process ends.
#pragma once

#include "tools/collector/builder/profile_builder.h"
#include "tools/collector/output/output.h"
#include "tools/collector/sampling/sampler.h"
#include "tools/collector/service/schedule.h"
#include "tools/collector/service/socket_claims.h"

namespace likwid_auto::collector {

class Collector {
public:
    explicit Collector(RecordReader& record);
    /// `tripwire_works` is the result of the self-test in core/counters/os_counters.h.
    void run(bool tripwire_works);

private:
    struct Written {
        RunState state = RunState::running;
        std::uint64_t changes = 0;  // See RecordCopy.
        std::uint64_t samples = 0;

        bool operator==(const Written&) const = default;
    };

    /// False if the program is not to run.
    bool hand_over_plan();
    void move_to_spare_cpus() const;
    void start_following();
    /// Brings our copies of the samples, the recording and the record up to date.
    void read_results(RunState state);
    [[nodiscard]] Written as_of_now(RunState state) const;
    /// False after the last request.
    bool serve_request();
    void serve_question(core::Question question);
    void poll_record();
    void name_samples_early();
    void write_after_end();
    [[nodiscard]] bool application_is_gone() const;
    [[nodiscard]] bool is_leaving() const;
    [[nodiscard]] bool has_regions() const;
    [[nodiscard]] bool has_free_cpu() const;
    [[nodiscard]] long time_to_sleep_ms() const;

    void follow_application();
    [[nodiscard]] profile::Profile build_profile(RunState state);

    /// Both writers return an errno value, and queue a message that says what went wrong.
    int write_files(RunState state);
    int write_snapshot(const std::filesystem::path& path);
    void write_profile(profile::Profile& profile);
    void announce_files();
    void queue_message(std::string_view message);
    void reply(std::uint32_t request, int error);

    RecordReader& record_;
    core::Mailbox& mailbox_;
    Application application_;
    config::Planned planned_;
    Output output_;
    ProfileBuilder builder_;
    SocketClaims socket_claims_;
    std::optional<Sampler> sampler_;
    SampleSet samples_;
    std::optional<Recorder> recorder_;
    Recording recording_;
    double next_naming_s_ = 0;  // On the monotonic clock.
    std::uint32_t served_ = 0;
    std::string pending_lines_;
    bool failing_ = false;  // The last write failed, and we have said why.
    bool written_ = false;
    bool announced_ = false;
    bool sandboxed_ = false;
    Written last_write_;
    WriteCost last_cost_;
    // These two are on the monotonic clock.
    double next_checkpoint_s_ = 0;
    std::optional<double> exec_began_s_;
};

}  // namespace likwid_auto::collector
