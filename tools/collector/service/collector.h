// The collector's life: hand over the plan, then write the files whenever there is cause, until the process ends.
#pragma once

#include <chrono>

#include "tools/collector/builder/profile_builder.h"
#include "tools/collector/output/output.h"

namespace likwid_auto::collector {

class Collector {
public:
    explicit Collector(RecordReader& record);
    /// `tripwire_works` is the result of the self-test in core/counters/os_counters.h.
    void run(bool tripwire_works);

private:
    using Clock = std::chrono::steady_clock;

    /// The application has said that it is about to call exec or _exit.
    struct ExitNotice {
        core::Stage stage;
        Clock::time_point time;
        std::uint64_t calls;
    };

    /// False if the program is not to run.
    bool hand_over_plan();
    void move_to_spare_cpus() const;
    /// False after the last request.
    bool serve_request();
    void poll_record();
    [[nodiscard]] bool application_is_gone() const;
    [[nodiscard]] bool is_leaving() const;
    [[nodiscard]] bool has_regions() const;
    [[nodiscard]] std::uint64_t finished_calls() const;
    [[nodiscard]] Clock::duration time_to_sleep() const;

    /// Both writers return an errno value, and queue a message that says what went wrong.
    int write_files(RunState state);
    int write_snapshot(const std::filesystem::path& path);
    void announce_files();
    void queue_message(std::string_view message);
    void reply(std::uint32_t request, int error);

    RecordReader& record_;
    core::Mailbox& mailbox_;
    Application application_;
    config::Planned planned_;
    Output output_;
    ProfileBuilder builder_;
    std::uint32_t served_ = 0;
    std::string pending_lines_;
    bool failing_ = false;  // The last write failed, and we have said why.
    bool written_ = false;
    Clock::time_point next_checkpoint_;
    std::optional<ExitNotice> exit_notice_;
};

}  // namespace likwid_auto::collector
