#include "tools/collector/recording/recorder.h"

#include <sys/stat.h>

#include "core/base/system.h"
#include "support/text.h"

namespace likwid_auto::collector {
namespace {

/// A line of /proc/PID/status such as "VmRSS:  1024 kB". A process that has ended has none.
std::optional<std::uint64_t> bytes_in_status(std::string_view status, std::string_view key) {
    const std::size_t at = status.find(key);
    if (at == std::string_view::npos) return std::nullopt;
    status = trim(status.substr(at + key.size()));
    const auto kib = parse_number<std::uint64_t>(status.substr(0, status.find(' ')));
    return kib ? std::optional(*kib << 10) : std::nullopt;
}

}  // namespace

Recorder::Recorder(const RecordReader& record, std::string_view token, std::optional<std::size_t> trace_limit_bytes)
    : info_(record.info()), header_(record.header()), record_fd_(record.descriptor()), entries_(record_fd_) {
    if (trace_limit_bytes) trace_.emplace(entries_, info_.anchor.ticks, token, *trace_limit_bytes);
    try {
        thread_ = std::thread([this] { run(); });
    } catch (const std::system_error&) {
        return;  // The checkpoints then give the history its steps, and the trace counts what it misses.
    }
}

Recorder::~Recorder() {
    if (!thread_.joinable()) return;
    {
        const std::lock_guard lock(mutex_);
        is_destroyed_ = true;
    }
    ++header_.mailbox.trace_doorbell;
    core::futex_wake(header_.mailbox.trace_doorbell);
    thread_.join();
}

void Recorder::stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
}

void Recorder::write_trace_to(int fd) {
    const std::lock_guard lock(mutex_);
    trace_->write_to(fd);
}

void Recorder::find_entries() {
    entries_.scan(header_.used_bytes, [&](core::EntryHeader header, std::size_t offset) {
        if (header.type == core::EntryType::activity_clock) clock_offsets_.push_back(offset);
        if (header.type == core::EntryType::trace_ring && trace_) trace_->add_ring(header, offset);
    });
}

std::optional<std::uint64_t> Recorder::read_memory() {
    std::array<char, 4096> text{};
    core::raw_read_file(fmt::format("/proc/{}/status", info_.pid_in_proc).c_str(), text);
    const std::string_view status = text.data();
    const auto resident = bytes_in_status(status, "\nVmRSS:");
    struct stat record {};
    if (!resident || fstat(record_fd_, &record) != 0) return std::nullopt;
    const std::uint64_t ours = std::min(static_cast<std::uint64_t>(record.st_blocks) * 512,
                                        bytes_in_status(status, "\nRssShmem:").value_or(0));
    const std::uint64_t peak = std::max(*resident, bytes_in_status(status, "\nVmHWM:").value_or(0));
    peak_bytes_ = std::max(peak_bytes_.value_or(0), core::elapsed(ours, peak));
    return core::elapsed(ours, *resident);
}

std::optional<HistoryReading> Recorder::read_history() {
    constexpr int attempts = 100;
    HistoryReading reading;
    reading.resident_bytes = read_memory();
    if (clockid_t clock = 0; reading.resident_bytes && clock_getcpuclockid(info_.pid, &clock) == 0) {
        if (const std::uint64_t cpu_ns = core::clock_ns(clock); cpu_ns != 0)
            reading.cpu_ns = core::elapsed(info_.cpu_before_ns, cpu_ns);
    }
    reading.age_ns = age_ns();
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const std::uint64_t now = core::ticks();
        if (!header_.concurrency.read(info_.anchor.ticks, now, reading.cells)) continue;
        reading.ticks = core::elapsed(info_.anchor.ticks, now);
        for (const std::size_t offset : clock_offsets_) reading.add(entries_.at<core::ActivityClock>(offset), now);
        return reading;
    }
    return std::nullopt;
}

/// Returns whether the pulse goes on. Each beat wakes this thread, so it stops when nobody has asked for a while.
bool Recorder::beat() {
    constexpr std::uint32_t beats_per_look = 16;
    core::Pulse& pulse = header_.pulse;
    if (beats_left_ == 0) {
        if (pulse.is_wanted == 0 || stopped_) pulse.beat = 0;
        if (stopped_ || pulse.is_wanted.exchange(0) == 0) return false;
        beats_left_ = beats_per_look;
    }
    --beats_left_;
    pulse.beat = core::ticks();
    return true;
}

void Recorder::run() {
    constexpr std::uint64_t trace_interval_ms = 100;  // At most so much is lost if we are killed too.
    constexpr std::uint64_t idle_ms = 10'000;
    constexpr std::uint64_t retry_ms = 10;
    for (;;) {
        const std::uint32_t rung = header_.mailbox.trace_doorbell;
        std::unique_lock lock(mutex_);
        if (is_destroyed_) return;
        try {
            if (!stopped_) find_entries();
            if (!stopped_ && trace_) trace_->drain(core::ticks());
            const auto reading = !stopped_ && age_ns() >= history_.due_ns() ? read_history() : std::nullopt;
            if (reading) history_.add(*reading);
        } catch (const std::bad_alloc&) {
            stopped_ = true;
        }
        const std::uint64_t left_ns = core::elapsed(age_ns(), history_.due_ns());
        const std::uint64_t due_ms = left_ns == 0 ? retry_ms : left_ns / 1'000'000 + 1;
        std::uint64_t sleep_ms = stopped_ ? idle_ms : std::min(due_ms, trace_ ? trace_interval_ms : idle_ms);
        if (beat()) sleep_ms = core::Pulse::period_us / 1000;
        lock.unlock();
        core::futex_wait(header_.mailbox.trace_doorbell, rung, static_cast<long>(sleep_ms));
    }
}

Recording Recorder::recording(bool is_end) {
    const std::lock_guard lock(mutex_);
    find_entries();
    Recording recording;
    if (trace_) {
        is_end ? trace_->drain_at_end(core::ticks()) : trace_->drain(core::ticks());
        recording.trace = trace_->totals(core::ticks());
    }
    const std::optional<HistoryReading> now = read_history();
    recording.history = history_.readings(now);
    if (now && !thread_.joinable() && now->age_ns >= history_.due_ns()) history_.add(*now);
    recording.peak_bytes = peak_bytes_;
    return recording;
}

}  // namespace likwid_auto::collector
