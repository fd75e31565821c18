#include "tools/collector/service/collector.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/system.h"
#include "core/base/text_buffer.h"
#include "support/text.h"
#include "tools/collector/builder/gpu_regions.h"
#include "tools/collector/service/answers.h"
#include "tools/collector/service/wakeups.h"

namespace likwid_auto::collector {
namespace {

template <std::size_t size>
void store(std::array<char, size>& field, std::string_view text) {
    field[text.copy(field.data(), size - 1)] = '\0';
}

RunState state_of(core::Stage stage) {
    switch (stage) {
        case core::Stage::executing: return RunState::replaced;
        case core::Stage::quitting: return RunState::killed;
        case core::Stage::exiting:
        case core::Stage::exited: return RunState::exited;
        default: return RunState::running;
    }
}

double seconds_on(clockid_t clock) { return static_cast<double>(core::clock_ns(clock)) * 1e-9; }

bool has_hot_spots(const profile::Profile& profile) {
    constexpr std::uint64_t enough = 50;
    std::uint64_t samples = 0;
    if (!profile.samples) return false;
    for (const profile::SampleRow& row : profile.samples->rows) samples += row.stack != 0 ? row.weight.samples : 0;
    return samples >= enough;
}

/// Whoever waits for the application may unmount its file system next.
void let_go_of_files() {
    std::ignore = chdir("/");
    core::close_descriptors_from(STDERR_FILENO + 1);
}

}  // namespace

Collector::Collector(RecordReader& record)
    : record_(record),
      mailbox_(record.mailbox()),
      application_(record.info()),
      planned_(config::make_plan(application_.allowed_cpus(), application_.info().runtimes)),
      output_(application_, planned_),
      builder_(application_, planned_) {}

void Collector::queue_message(std::string_view message) {
    pending_lines_ += "likwid-auto: ";
    std::ranges::replace_copy_if(message, std::back_inserter(pending_lines_), core::is_control, '?');
    pending_lines_ += '\n';
}

void Collector::reply(std::uint32_t request, int error) {
    if (pending_lines_.size() >= mailbox_.message.size())
        pending_lines_.replace(mailbox_.message.size() - 5, std::string::npos, "...\n");
    store(mailbox_.message, std::exchange(pending_lines_, {}));
    mailbox_.error = error;
    mailbox_.served = served_ = request;
    core::futex_wake(mailbox_.served);
}

bool Collector::hand_over_plan() {
    core::Plan& plan = *planned_.plan;
    const bool first_rank = planned_.settings.rank.value_or(0) == 0;
    const bool refuse = planned_.settings.strict && !planned_.problems.empty();
    plan.silent = plan.silent || !first_rank;
    if (refuse || (first_rank && !output_.under_launcher())) {
        for (const auto& problem : planned_.problems) queue_message(problem);
    }
    if (!plan.silent && !output_.under_launcher()) {
        for (const auto& warning : planned_.warnings) queue_message(warning);
    }
    if (plan.debug != 0) {
        queue_message(fmt::format(
            "collector {} serves process {}: {} group(s), CPU list [{}], software counters {} system calls", getpid(),
            application_.info().pid, plan.group_count, fmt::join(std::span(plan.cpus.data(), plan.cpu_count), ","),
            plan.fast_os_reads ? "mostly without" : "through"));
    }
    if (plan.socket_counter_count != 0) socket_claims_.settle(planned_, application_.job_launcher());
    record_.publish(plan);
    mailbox_.refuse_to_run = refuse;
    mailbox_.quiet = output_.under_launcher();
    mailbox_.run = application_.run();
    reply(1, 0);
    return !refuse;
}

void Collector::move_to_spare_cpus() const {
    core::CpuMask spare;
    for (const int cpu : application_.allowed_cpus()) {
        if (std::ranges::find(planned_.cpus, cpu) == planned_.cpus.end()) spare.add(static_cast<std::size_t>(cpu));
    }
    if (!spare.apply_to_this_thread()) application_.info().allowed.apply_to_this_thread();
}

void Collector::start_following() {
    const std::size_t limit_bytes = std::size_t{planned_.settings.trace_limit_mib} << 20;
    if (!planned_.settings.pins_only)
        recorder_.emplace(record_, application_.token(),
                          planned_.plan->tracing ? std::optional(limit_bytes) : std::nullopt);
    if (planned_.plan->sampling)
        sampler_.emplace(record_, application_.allowed_cpus().size(), planned_.settings.sampling_hz);
}

/// The record comes last, so that it has every context that the others name.
void Collector::read_results(RunState state) {
    if (sampler_) samples_ = sampler_->samples();
    if (recorder_) recording_ = recorder_->recording(state != RunState::running);
    record_.read_rows();
}

Collector::Written Collector::as_of_now(RunState state) const {
    Written written{state, record_.copy().changes};
    for (const auto& [key, weight] : samples_.totals) written.samples += weight.samples;
    return written;
}

/// The first context is the program's own, and is no region. A damaged record may have had regions, so its files are
/// written too, with a note.
bool Collector::has_regions() const {
    if (planned_.settings.pins_only) return false;
    const RecordCopy& record = record_.copy();
    return record.contexts.size() > 1 || !record.gpu_texts.empty() || !record.mpi.rows.empty() || record.damaged ||
           record.out_of_memory;
}

/// Whether the program has lately left one of its CPUs to us. The other ranks of a job are taken to fill the machine.
bool Collector::has_free_cpu() const {
    const std::vector<HistoryReading>& history = recording_.history;
    if (planned_.settings.rank || history.size() < 2) return false;
    const HistoryReading& before = history[history.size() - 2];
    const HistoryReading& now = history.back();
    const auto busy_ns = static_cast<double>(core::elapsed(before.cpu_ns.value_or(0), now.cpu_ns.value_or(0)));
    return busy_ns < (static_cast<double>(application_.allowed_cpus().size()) - 0.7) *
                         static_cast<double>(now.age_ns - before.age_ns);
}

void Collector::follow_application() {
    const std::string problem = output_.follow_application();
    if (!problem.empty()) queue_message(planned_.problems.emplace_back(problem));
}

profile::Profile Collector::build_profile(RunState state) {
    profile::Profile profile = builder_.build(record_.copy(), state, sampler_ ? &samples_ : nullptr, recording_);
    const double interval_s = planned_.settings.checkpoint_s;
    profile.process.checkpoint_s = interval_s == 0 ? 0 : checkpoint_gap_s(INFINITY, interval_s, last_cost_);
    return profile;
}

void Collector::write_profile(profile::Profile& profile) {
    output_.write(profile);
    if (const auto fd = profile.trace ? output_.place_trace_file() : std::nullopt) recorder_->write_trace_to(*fd);
}

int Collector::write_files(RunState state) {
    const double started_s = seconds_on(CLOCK_MONOTONIC);
    const double started_cpu_s = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    int error = 0;
    try {
        read_results(state);
        last_write_ = as_of_now(state);
        follow_application();
        if (has_regions()) {
            written_ = true;
            profile::Profile profile = build_profile(state);
            write_profile(profile);
            if (!output_.path().empty()) {
                store(mailbox_.output_path, output_.path().string());
                mailbox_.output_known = 1;
            }
            const std::string problem = output_.write_gpu_file(profile, gpu_file_setting(record_.copy()));
            if (!problem.empty()) queue_message(planned_.problems.emplace_back(problem));
        } else if (application_.info().launcher_command && state != RunState::running) {
            profile::Profile profile = build_profile(state);
            // It leaves a file only if the user has named one, and if it is no script around the programs that matter.
            const bool is_worth_keeping = planned_.settings.output != config::Settings().output &&
                                          state != RunState::replaced && has_hot_spots(profile) &&
                                          !output_.launcher_has_kept_profiles();
            if (is_worth_keeping || !output_.path().empty()) write_profile(profile);
            profile.trace.reset();
            if (output_.path().empty()) output_.write_for_launcher(profile);
        }
    } catch (const std::exception& failure) {
        if (!failing_) queue_message(failure.what());
        error = EIO;
    }
    failing_ = error != 0;
    last_cost_ = {seconds_on(CLOCK_MONOTONIC) - started_s, seconds_on(CLOCK_THREAD_CPUTIME_ID) - started_cpu_s};
    // The launcher waits for our last write, so its command is spared the frequent checkpoints of a young run. A trace
    // needs them all the same, for the names of its events.
    const core::ProcessInfo& info = application_.info();
    const double age_s = info.launcher_command && !planned_.plan->tracing
                             ? INFINITY
                             : started_s - static_cast<double>(info.start_ns) * 1e-9;
    const double interval_s = planned_.settings.checkpoint_s;
    // A checkpoint during the usual, short exit would replace a complete profile by an incomplete one.
    const double usual_exit_s = state == RunState::exited ? 1 : 0;
    next_checkpoint_s_ =
        interval_s == 0 ? INFINITY
                        : started_s + usual_exit_s + checkpoint_gap_s(age_s, interval_s, last_cost_, has_free_cpu());
    return error;
}

int Collector::write_snapshot(const std::filesystem::path& path) {
    if (sandboxed_) return EPERM;
    try {
        read_results(RunState::running);
        follow_application();
        return output_.write_copy(build_profile(RunState::running), path, mailbox_.snapshot_of_gpus);
    } catch (const std::exception& failure) {
        queue_message(failure.what());
        return EIO;
    }
}

void Collector::announce_files() {
    if (output_.path().empty() || planned_.plan->silent || output_.under_launcher() || planned_.settings.under_likwid)
        return;
    if (!builder_.unseen_regions_note().empty()) queue_message(builder_.unseen_regions_note());
    const auto relative = output_.path().lexically_relative(application_.info().directory.data());
    const std::string shown = relative.empty() || *relative.begin() == ".." ? output_.path() : relative;
    // The other ranks' files are in the same directory.
    const std::string directory = std::filesystem::path(shown).parent_path();
    const std::string to_read = !planned_.settings.rank ? shown : directory.empty() ? "." : directory;
    queue_message(fmt::format("wrote {}; read it with: likwid-auto-report {}", shown,
                              shell_quoted(to_read.starts_with('-') ? "./" + to_read : to_read)));
}

void Collector::serve_question(core::Question question) {
    if (question == core::Question::entering_sandbox) {
        sandboxed_ = true;  // For good: whatever takes the program over must not get files written through us.
    } else if (question == core::Question::changed_user) {
        if (output_.rights_have_changed()) write_files(RunState::running);
    } else {
        answer_question(record_, builder_, planned_.groups);
    }
}

bool Collector::serve_request() {
    const std::uint32_t request = served_ + 1;
    output_.look_at_root();
    if (const core::Question question = mailbox_.question; question != core::Question::none) {
        serve_question(question);
        reply(request, 0);
        return true;
    }
    const core::Stage stage = mailbox_.stage;
    const std::string snapshot(mailbox_.snapshot_path.data(),
                               strnlen(mailbox_.snapshot_path.data(), mailbox_.snapshot_path.size()));
    const RunState state = state_of(stage);
    const int error = snapshot.empty() ? write_files(state) : write_snapshot(snapshot);
    if (state == RunState::exited && error == 0 && !std::exchange(announced_, true)) announce_files();
    exec_began_s_ = stage == core::Stage::executing ? std::optional(seconds_on(CLOCK_MONOTONIC)) : std::nullopt;
    const bool is_last = stage == core::Stage::exited || stage == core::Stage::quitting;
    if (is_last && sampler_) sampler_->stop();
    if (is_last && recorder_) recorder_->stop();
    if (is_last) let_go_of_files();
    reply(request, error);
    return !is_last;
}

/// The first region gets the files written at once: that settles their names, and shows the job to --watch.
void Collector::poll_record() {
    if (planned_.settings.pins_only) return;
    record_.read_new_entries();
    builder_.name_new_sites(record_.copy());
    for (const std::size_t site : builder_.take_excluded_sites()) record_.mark_excluded(site);
    if (mailbox_.requested == served_ + 1 || is_leaving()) return;
    const bool due = has_regions() && (!written_ || seconds_on(CLOCK_MONOTONIC) >= next_checkpoint_s_);
    if (take_termination_notice() || due) write_files(RunState::running);
    if (sampler_ && seconds_on(CLOCK_MONOTONIC) >= next_naming_s_) name_samples_early();
}

/// Reads the debug information of hot code while the program runs, so that its exit does not wait for that.
void Collector::name_samples_early() try {
    samples_ = sampler_->samples();
    record_.read_new_entries();
    builder_.name_samples(record_.copy(), samples_, [&] { return mailbox_.requested == served_ + 1; });
    const double now_s = seconds_on(CLOCK_MONOTONIC);
    const double age_s = now_s - static_cast<double>(application_.info().anchor.ns) * 1e-9;
    next_naming_s_ = now_s + std::clamp(age_s / 2, 0.03, 60.0);
} catch (const std::bad_alloc&) {
    next_naming_s_ = INFINITY;  // The next write says what went wrong.
}

/// After a failed exec the application resets the stage, and is then no longer leaving.
bool Collector::is_leaving() const {
    return mailbox_.stage == core::Stage::exited || (exec_began_s_ && mailbox_.stage == core::Stage::executing);
}

bool Collector::application_is_gone() const {
    // The address space outlasts an exec if our parent shares it: see core/link/collector_spawn.cpp.
    const bool replaced = exec_began_s_ && is_leaving() && seconds_on(CLOCK_MONOTONIC) > *exec_began_s_ + 2;
    return record_abandoned() || replaced || application_.has_ended();
}

long Collector::time_to_sleep_ms() const {
    constexpr double poll_interval_ms = 500;
    const double next_s = std::min(written_ ? next_checkpoint_s_ : INFINITY, sampler_ ? next_naming_s_ : INFINITY);
    const double due_ms = is_leaving() ? INFINITY : 1e3 * (next_s - seconds_on(CLOCK_MONOTONIC));
    return std::lround(std::clamp(std::ceil(due_ms), 1.0, poll_interval_ms));
}

/// The files are up to date if they were written just before exec or the exit handlers, and nothing has happened since.
void Collector::write_after_end() {
    const RunState state = is_leaving() ? state_of(mailbox_.stage) : RunState::killed;
    read_results(state);
    Written now = as_of_now(state);
    if (is_leaving()) now.samples = last_write_.samples;  // Those of its last moments are not worth a write.
    if (last_write_ != now) write_files(state);
}

void Collector::run(bool tripwire_works) {
    planned_.plan->fast_os_reads = tripwire_works;
    if (!hand_over_plan()) return;
    move_to_spare_cpus();
    start_following();
    // Waking us then preempts none of the application's threads. Our other threads have to, or the rings would fill.
    const sched_param unused{};
    core::system_call(SYS_sched_setscheduler, 0, SCHED_BATCH, &unused);
    for (;;) {
        const std::uint32_t rung = mailbox_.doorbell;
        output_.show_busy(true);
        {
            const Heartbeat heartbeat;
            if (mailbox_.requested == served_ + 1) {
                if (!serve_request()) return;
            } else if (application_is_gone()) {
                return write_after_end();
            } else {
                poll_record();
            }
        }
        output_.show_busy(false);
        core::futex_wait(mailbox_.doorbell, rung, time_to_sleep_ms());
    }
}

}  // namespace likwid_auto::collector
