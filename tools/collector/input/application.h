// The process that this collector serves.
#pragma once

#include <string>
#include <vector>

#include "core/record/record.h"

namespace likwid_auto::collector {

class Application {
public:
    /// To be made while the process waits for its plan.
    explicit Application(const core::ProcessInfo& info);

    [[nodiscard]] const core::ProcessInfo& info() const { return info_; }
    [[nodiscard]] const std::string& program() const { return program_; }
    /// What a thread is called unless the program gives it a name.
    [[nodiscard]] const std::string& thread_name() const { return thread_name_; }
    [[nodiscard]] const std::vector<std::string>& command() const { return command_; }
    [[nodiscard]] const std::vector<int>& allowed_cpus() const { return allowed_cpus_; }
    /// Identifies the process that started this machine's ranks, such as mpirun or slurmstepd.
    [[nodiscard]] std::uint64_t job_launcher() const;
    [[nodiscard]] bool has_ended() const;

    /// The id of the run, which is all that descends from the outermost process that was started with us preloaded.
    [[nodiscard]] std::uint64_t run() const { return run_; }
    /// Names this process, and its run, in its files.
    [[nodiscard]] const std::string& token() const { return token_; }
    /// Whether a file with another token is from this run, was written during it, or is still being written.
    [[nodiscard]] bool must_keep(std::string_view other_token, std::uint64_t written_ns) const;

private:
    const core::ProcessInfo& info_;
    std::vector<std::string> command_;
    std::string program_;
    std::string thread_name_;
    std::vector<int> allowed_cpus_;
    std::uint64_t start_time_;
    std::uint64_t run_ = 0;
    std::uint64_t run_start_ns_ = 0;
    std::string token_;
};

}  // namespace likwid_auto::collector
