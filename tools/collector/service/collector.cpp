#include "tools/collector/service/collector.h"

#include <sched.h>

#include <algorithm>
#include <cstring>

#include "core/base/system.h"
#include "core/base/text_buffer.h"
#include "support/text.h"
#include "tools/collector/builder/gpu_regions.h"
#include "tools/collector/service/answers.h"
#include "tools/collector/service/wakeups.h"

namespace likwid_auto::collector {
namespace {

using namespace std::chrono_literals;

template <std::size_t size>
void store(std::array<char, size>& field, std::string_view text) {
    field[text.copy(field.data(), size - 1)] = '\0';
}

RunState state_of(core::Stage stage) {
    switch (stage) {
        case core::Stage::executing: return RunState::replaced;
        case core::Stage::quitting: return RunState::killed;
        case core::Stage::exited: return RunState::exited;
        default: return RunState::running;
    }
}

}  // namespace

Collector::Collector(RecordReader& record)
    : record_(record),
      mailbox_(record.mailbox()),
      application_(record.info()),
      planned_(config::make_plan(application_.allowed_cpus())),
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
    record_.publish(plan);
    mailbox_.refuse_to_run = refuse;
    mailbox_.quiet = output_.under_launcher();
    mailbox_.run = application_.run();
    reply(1, 0);
    return !refuse;
}

void Collector::move_to_spare_cpus() const {
    const sched_param unused{};
    sched_setscheduler(0, SCHED_BATCH, &unused);  // Waking us then preempts none of the application's threads.
    core::CpuMask spare;
    for (const int cpu : application_.allowed_cpus()) {
        if (std::ranges::find(planned_.cpus, cpu) == planned_.cpus.end()) spare.add(static_cast<std::size_t>(cpu));
    }
    if (!spare.apply_to_this_thread()) application_.info().allowed.apply_to_this_thread();
}

/// The first context is the program's own, and is no region. A damaged record may have had regions, so its files are
/// written too, with a note.
bool Collector::has_regions() const {
    const RecordCopy& record = record_.copy();
    return record.contexts.size() > 1 || !record.gpu_texts.empty() || record.damaged;
}

std::uint64_t Collector::finished_calls() const {
    std::uint64_t calls = 0;
    for (const auto& row : record_.copy().thread_rows) calls += row.totals.calls;
    for (const auto& row : record_.copy().launch_rows) calls += row.totals.calls;
    return calls;
}

int Collector::write_files(RunState state) {
    const auto started = Clock::now();
    int error = 0;
    try {
        record_.read_rows();
        if (has_regions()) {
            written_ = true;
            const profile::Profile profile = builder_.build(record_.copy(), state);
            output_.write(profile);
            store(mailbox_.output_path, output_.path().string());
            mailbox_.output_known = output_.path().empty() ? 0 : 1;
            const std::string problem = output_.write_gpu_file(profile, gpu_file_setting(record_.copy()));
            if (!problem.empty()) queue_message(planned_.problems.emplace_back(problem));
        } else if (application_.info().launcher_command && state != RunState::running) {
            output_.write_for_launcher(builder_.build(record_.copy(), state));
        }
    } catch (const std::exception& failure) {
        if (!failing_) queue_message(failure.what());
        error = EIO;
    }
    failing_ = error != 0;
    // However large the profile, checkpoints take at most a tenth of one CPU.
    const auto interval =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(planned_.settings.checkpoint_s));
    next_checkpoint_ = interval == Clock::duration::zero()
                           ? Clock::time_point::max()
                           : started + std::max(interval, 10 * (Clock::now() - started));
    return error;
}

int Collector::write_snapshot(const std::filesystem::path& path) {
    if (const int obstacle = obstacle_to_writing(path)) return obstacle;
    try {
        record_.read_rows();
        output_.write_copy(builder_.build(record_.copy(), RunState::running), path, mailbox_.snapshot_of_gpus);
        return 0;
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

bool Collector::serve_request() {
    const std::uint32_t request = served_ + 1;
    if (mailbox_.question != core::Question::none) {
        answer_question(record_, builder_, planned_.groups);
        reply(request, 0);
        return true;
    }
    const core::Stage stage = mailbox_.stage;
    const std::string snapshot(mailbox_.snapshot_path.data(),
                               strnlen(mailbox_.snapshot_path.data(), mailbox_.snapshot_path.size()));
    const RunState state = state_of(stage);
    const int error = snapshot.empty() ? write_files(state) : write_snapshot(snapshot);
    if (state == RunState::exited && error == 0) announce_files();
    exit_notice_.reset();
    if (state != RunState::running) exit_notice_ = {stage, Clock::now(), finished_calls()};
    const bool parent_is_awaited = state == RunState::killed && mailbox_.hidden_parent_pid != 0;
    reply(request, error);
    return state != RunState::exited && !parent_is_awaited;
}

/// The first region gets the files written at once: that settles their names, and shows the job to --watch.
void Collector::poll_record() {
    record_.read_new_entries();
    builder_.name_new_sites(record_.copy());
    if (mailbox_.requested == served_ + 1 || is_leaving()) return;
    const bool due = has_regions() && (!written_ || Clock::now() >= next_checkpoint_);
    if (take_termination_notice() || due) write_files(RunState::running);
}

/// After a failed exec the application resets the stage, and is then no longer leaving.
bool Collector::is_leaving() const { return exit_notice_ && mailbox_.stage == exit_notice_->stage; }

bool Collector::application_is_gone() const {
    // The address space outlasts an exec if our parent shares it: see core/link/collector_spawn.cpp.
    const bool replaced = is_leaving() && Clock::now() > exit_notice_->time + 2s;
    return record_abandoned() || replaced || application_.has_ended();
}

Collector::Clock::duration Collector::time_to_sleep() const {
    constexpr Clock::duration poll_interval = 500ms;
    return written_ && !is_leaving() ? std::clamp<Clock::duration>(next_checkpoint_ - Clock::now(), 1ms, poll_interval)
                                     : poll_interval;
}

void Collector::run(bool tripwire_works) {
    planned_.plan->fast_os_reads = tripwire_works;
    if (!hand_over_plan()) return;
    move_to_spare_cpus();
    for (;;) {
        const std::uint32_t rung = mailbox_.doorbell;
        {
            const Heartbeat heartbeat;
            if (mailbox_.requested == served_ + 1) {
                if (!serve_request()) return;
            } else if (application_is_gone()) {
                break;
            } else {
                poll_record();
            }
        }
        core::futex_wait(mailbox_.doorbell, rung,
                         std::chrono::ceil<std::chrono::milliseconds>(time_to_sleep()).count());
    }
    // After exec or _exit the files are up to date, unless other threads finished calls meanwhile.
    record_.read_rows();
    if (!is_leaving()) {
        write_files(RunState::killed);
    } else if (finished_calls() != exit_notice_->calls) {
        write_files(state_of(exit_notice_->stage));
    }
}

}  // namespace likwid_auto::collector
