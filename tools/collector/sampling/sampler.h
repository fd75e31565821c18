// Samples the application's threads from outside. It has a thread of its own, since rings and logs must be read within
// milliseconds, while naming code or writing files can take seconds.
#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "tools/collector/input/record_reader.h"
#include "tools/collector/sampling/attribution.h"
#include "tools/collector/sampling/duty_cycle.h"
#include "tools/collector/sampling/sample_rate.h"
#include "tools/collector/sampling/system_time.h"

namespace likwid_auto::collector {

class Sampler {
public:
    /// Without `rate_hz`, the rate adapts to the run.
    Sampler(const RecordReader& record, std::size_t cpus, std::optional<unsigned> rate_hz);
    ~Sampler();

    /// All samples up to now. Their files are valid for as long as this object is.
    [[nodiscard]] SampleSet samples();
    /// From then on it uses no descriptor. Its thread stays, since a seccomp filter may kill for ending one.
    void stop();

private:
    /// A log, and the sampling of the thread that has it.
    struct Subject {
        std::uint64_t owned_since = 0;
        std::uint64_t last_life = UINT64_MAX;  // In ticks: at most so long did the log's last owner live.
        pid_t thread = 0;
        bool has_ended = false;
        std::unique_ptr<PerfRing> ring;
        SystemTime system_time;
        DutyCycle duty{};

        /// The CPU time that a sample stands for.
        [[nodiscard]] std::uint64_t sample_ns() const {
            return ring == nullptr ? 0 : ring->period_ns() * duty.factor();
        }
    };

    /// From the kernel's time stamps to the ticks in the logs.
    struct Clock {
        core::ClockAnchor anchor;
        double ticks_per_ns = 1;
        std::int64_t namespace_offset_ns = 0;

        void update();
        [[nodiscard]] std::uint64_t now_ns() const {
            return anchor.ns - static_cast<std::uint64_t>(namespace_offset_ns);
        }
        [[nodiscard]] std::uint64_t ticks_at(std::uint64_t kernel_ns) const;
    };

    void run();
    void drain();
    void take_early_samples();
    void take(std::size_t log, PerfRecord record);
    void take_system_time(std::size_t log, const SystemTime::Times& times);
    void follow_owners();
    void attach(Subject& subject);
    void keep_awake(std::size_t log);
    [[nodiscard]] std::uint64_t period_ns(const Subject& subject) const;
    void follow_duty_cycle(Subject& subject);
    /// Adjusts the rate, and the time until the next drain.
    void plan_ahead(std::uint64_t since_last_ns);

    const core::ProcessInfo& info_;
    core::Header& header_;
    std::size_t cpus_;
    std::optional<unsigned> rate_hz_;

    std::mutex mutex_;  // Guards all that follows.
    bool stopped_ = false;
    bool is_destroyed_ = false;
    LogFinder logs_;
    AddressSpace space_;
    Attribution attribution_{logs_, space_};
    std::vector<Subject> subjects_;  // By log.
    Clock clock_;
    SampleRate rate_;
    std::size_t batch_samples_ = 0;
    bool maps_are_stale_ = true;
    std::uint64_t maps_due_ns_ = 0;
    bool maps_were_read_ = false;  // In this drain.
    std::uint64_t interval_ns_ = 10'000'000;
    std::set<std::string> notes_;
    std::thread thread_;
};

}  // namespace likwid_auto::collector
