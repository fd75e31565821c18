// Gives each sample to the context, activity and stretch that its thread was in, by the threads' logs.
#pragma once

#include "tools/collector/sampling/log_reader.h"
#include "tools/collector/sampling/sample_table.h"

namespace likwid_auto::collector {

struct Sample {
    std::size_t log = 0;
    std::uint64_t ticks = 0;
    profile::Weight weight;
    std::optional<ThreadSnapshot> snapshot;  // Empty for time in the kernel.
};

class Attribution {
public:
    Attribution(const LogFinder& logs, AddressSpace& space) : logs_(logs), space_(space) {}

    /// Until then, the log's thread is taken to be on a CPU whenever its log says that it works. A thread that has had
    /// no sample for a while sleeps in a way that we do not see, as in poll(), and so leaves other threads serial.
    void keep_awake(std::size_t log, std::uint64_t until_ticks);
    /// One thread's samples must come in the order of their times.
    void add(const Sample& sample);
    /// A sample of the main thread before its log began.
    void add_early(std::optional<ThreadSnapshot> snapshot, profile::Weight weight);
    /// Call it after each batch of samples, while the logs still have the ends of their stretches.
    void settle();
    /// The log's thread has ended.
    void close(std::size_t log);

    [[nodiscard]] SampleSet copy() const;
    /// How many frames were unwound since the last call.
    [[nodiscard]] std::size_t take_frame_count() { return std::exchange(frame_count_, 0); }

private:
    struct Track {
        std::uint64_t awake_until = 0;
        SampleTotals pending;  // Their stretch or gap has not ended.
        std::uint64_t pending_from = 1;
    };

    Track& track(std::size_t log);
    [[nodiscard]] std::uint32_t stack_of(const std::optional<ThreadSnapshot>& snapshot);
    [[nodiscard]] UnwoundStack unwind(const ThreadSnapshot& snapshot, bool looks_for_mpi);
    [[nodiscard]] SampleKey classify(core::LoggedState state, const std::optional<ThreadSnapshot>& snapshot);
    [[nodiscard]] bool is_alone(const Sample& sample) const;
    [[nodiscard]] bool team_is_running(std::uint32_t context, std::uint64_t ticks) const;
    void settle(std::size_t log, std::uint64_t last_entry);
    void book_pending(Track& track, std::uint32_t construct);

    const LogFinder& logs_;
    AddressSpace& space_;
    std::optional<Unwinder> unwinder_;  // Made for the first sample, which a brief program may never have.
    SampleTable table_;
    std::size_t frame_count_ = 0;
    std::vector<Track> tracks_;                      // By log.
    std::map<std::uint32_t, std::size_t> starters_;  // By context: the log of its thread 0, if that is not the first.
};

}  // namespace likwid_auto::collector
