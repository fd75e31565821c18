#include "tools/run/launch/scaling.h"

#include <unistd.h>

#include <cmath>
#include <sstream>

#include "core/record/launcher_protocol.h"
#include "support/text.h"
#include "tools/run/cli/messages.h"
#include "tools/run/launch/launch.h"
#include "tools/run/launch/preparation.h"
#include "tools/run/launch/reporting.h"

namespace likwid_auto::run {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view threads_placeholder = "{threads}";
constexpr std::string_view ranks_placeholder = "{ranks}";

bool mentions(const std::vector<std::string>& command, std::string_view placeholder) {
    return std::ranges::any_of(command,
                               [&](const std::string& word) { return word.find(placeholder) != std::string::npos; });
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
    for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
        text.replace(at, old.size(), with);
    return text;
}

/// A new one, where the profile of a single run would go.
fs::path make_study_directory(const config::Settings& settings) {
    const fs::path wanted = fs::path(settings.output).parent_path();
    const fs::path parent =
        fs::absolute(wanted.empty() || wanted.string().find('%') != std::string::npos ? "." : wanted)
            .lexically_normal();
    for (int number = 1;; ++number) {
        fs::path directory = parent / fmt::format("likwid-auto-scaling-{}", number);
        std::error_code error;
        if (fs::exists(directory.string() + "-failed", error)) continue;
        if (fs::create_directory(directory, error)) return directory;
        if (error && error != std::errc::file_exists) {
            throw InputError(
                fmt::format("--scale: cannot make {}: {}; set LIKWID_FILEPATH to a file in a writable directory",
                            directory.string(), error.message()));
        }
    }
}

class StudyRunner {
public:
    StudyRunner(const Request& request, const config::Settings& settings)
        : request_(request),
          is_silent_(settings.silent),
          preload_(preload_variables(wants_mpi(request, settings))),
          directory_(make_study_directory(settings)) {}

    /// Returns the first run that failed or was interrupted, or else the last.
    ChildResult run_all() {
        const int rounds = request_.repeats.value_or(1);
        const std::size_t total = request_.scale.size() * static_cast<std::size_t>(rounds);
        ChildResult child;
        double spent_s = 0;
        double expected_s = 0;  // For all rounds, by those that are done.
        for (int round = 0; round < rounds; ++round) {
            for (const int count : request_.scale) {
                std::string progress = fmt::format("run {} of {}: {}", runs_.size() + 1, total,
                                                   counted_noun(static_cast<std::size_t>(count), noun_));
                if (round > 0)
                    progress += fmt::format(", about {:.0f} s left", std::ceil(std::max(1.0, expected_s - spent_s)));
                if (!is_silent_) say(progress);
                child = run_one(count, round + 1);
                if (child.interruption == 0) child.interruption = pending_interruption();
                if (child.status != 0 || child.interruption != 0) return child;
                spent_s += child.wall_s;
            }
            expected_s = spent_s / (round + 1) * rounds;
        }
        return child;
    }

    [[nodiscard]] const std::vector<report::Paths>& finished_runs() const { return runs_; }
    [[nodiscard]] const fs::path& directory() const { return directory_; }

private:
    ChildResult run_one(int count, int round) {
        const fs::path folder = directory_ / fmt::format("{}s-{}-run-{}", noun_, count, round);
        fs::create_directory(folder);
        const RunDirectory collectors;
        Assignments variables = preload_;
        variables.emplace_back(core::run_directory_variable, collectors.path());
        variables.emplace_back("LIKWID_FILEPATH", fs::path(replaced(folder, "%", "%%")) / config::Settings().output);
        const std::string number = std::to_string(count);
        if (!counts_ranks_)
            variables.insert(variables.end(), {{"OMP_NUM_THREADS", number}, {core::run_threads_variable, number}});
        std::vector<std::string> command = request_.command;
        for (std::string& word : command)
            word = replaced(word, counts_ranks_ ? ranks_placeholder : threads_placeholder, number);
        if (input_offset_ >= 0) lseek(STDIN_FILENO, input_offset_, SEEK_SET);  // Each run reads the same input.

        const ChildResult child = run_child(command, variables);
        if (child.start_error != 0) say_why_not_started(command.front(), child.start_error);
        const bool is_written = collectors.wait_for_collectors();
        if (child.status != 0 || child.interruption != 0) {
            // Without it, the directory has only whole runs, which a report can compare.
            std::error_code ignored;
            if (!fs::remove(folder, ignored)) fs::rename(folder, directory_.string() + "-failed", ignored);
            return child;
        }
        if (!is_written) throw InputError("the command has left processes running, which would distort the next run");
        keep_profile(collectors, folder);
        runs_.push_back({folder});
        return child;
    }

    /// A program without regions, threads or hot spots writes only for the launcher.
    void keep_profile(const RunDirectory& collectors, const fs::path& folder) const {
        if (!fs::is_empty(folder)) return;
        const report::Paths profiles = last_program(collectors.temporary_profiles());
        if (profiles.empty())
            throw InputError(
                fmt::format("nothing was measured; run {} without --scale to see why", request_.command.front()));
        fs::copy_file(profiles.front(), folder / "profile.json");
    }

    const Request& request_;
    bool is_silent_;
    Assignments preload_;
    fs::path directory_;
    bool counts_ranks_ = mentions(request_.command, ranks_placeholder);
    std::string noun_ = counts_ranks_ ? "rank" : "thread";
    off_t input_offset_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
    std::vector<report::Paths> runs_;
};

void check_study(const Request& request, const config::Settings& settings, const ReportTarget& target) {
    using report::Format;
    const Format format = target.options.format;
    if (format != Format::table && format != Format::json && format != Format::html)
        throw InputError("--scale writes a table, or with -o a .json or .html file");
    if (mentions(request.command, ranks_placeholder) && mentions(request.command, threads_placeholder))
        throw InputError("--scale varies one count; put either {threads} or {ranks} in the command");
    if (settings.rank)
        throw InputError("--scale must start the whole job, as in: likwid-auto --scale 1,2 -- mpirun -n 4 ./app");
}

}  // namespace

int launch_study(const Request& request) {
    const config::Planned planned = plan_run(request);
    if (say_problems(planned)) return bad_usage;
    const ReportTarget target = choose_target(request, planned.settings);
    check_study(request, planned.settings, target);
    if (!planned.settings.silent) std::ranges::for_each(planned.warnings, say);

    StudyRunner runner(request, planned.settings);
    const ChildResult last = runner.run_all();
    const std::string command = fmt::format("likwid-auto-report --scaling {}/*", shell_word(runner.directory()));
    if (last.status != 0 || last.interruption != 0) {
        std::error_code ignored;
        const bool has_runs = !fs::remove(runner.directory(), ignored);
        if (last.start_error == 0) {
            say(fmt::format("the study stops, since {}{}",
                            last.interruption != 0 ? "it was interrupted"
                                                   : fmt::format("the command ended with status {}", last.status),
                            has_runs ? "; for the runs that finished: " + command : ""));
        }
        if (last.interruption != 0 || last.signal != 0)
            exit_by_signal(last.interruption != 0 ? last.interruption : last.signal);
        return last.status;
    }
    std::ostringstream text;
    report::write_study(runner.finished_runs(), target.options, text);
    deliver({std::move(text).str(), planned.settings.silent ? "" : "the runs are saved; to see them again: " + command},
            target);
    return 0;
}

}  // namespace likwid_auto::run
