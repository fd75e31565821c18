#include "tools/collector/sampling/sampler.h"

#include <cmath>
#include <fstream>

#include "core/base/system.h"
#include "core/counters/perf_event.h"
#include "support/text.h"

namespace likwid_auto::collector {
namespace {

profile::Weight weight_of(std::uint64_t samples, std::uint64_t period_ns) {
    return {samples, static_cast<double>(samples * period_ns) * 1e-9};
}

/// A time namespace moves our clock, and not that of the kernel's records.
std::int64_t time_namespace_offset_ns() {
    std::ifstream offsets("/proc/self/timens_offsets");
    std::string clock;
    std::int64_t seconds = 0;
    std::int64_t ns = 0;
    offsets >> clock >> seconds >> ns;  // The monotonic clock comes first.
    return seconds * 1'000'000'000 + ns;
}

std::string why_not_sampled(int error) {
    switch (error) {
        case ENOMEM: return "locked memory is short; raise 'ulimit -l', or the sysctl kernel.perf_event_mlock_kb";
        case EMFILE: return "the collector has no free file descriptor; raise 'ulimit -Hn'";
        case EACCES:
        case EPERM:
            return "the kernel refuses it, as it does for a program that has changed its user or is not dumpable; run "
                   "a plain copy as its own user, or have CAP_PERFMON";
        default: return fmt::format("perf_event_open failed: {}", std::generic_category().message(error));
    }
}

}  // namespace

void Sampler::Clock::update() {
    // The monotonic clock is slewed, so the rate is that of the recent past.
    constexpr std::uint64_t shortest_ns = 1'000'000;
    const core::ClockAnchor now = core::ClockAnchor::now();
    if (now.ns - anchor.ns >= shortest_ns)
        ticks_per_ns = static_cast<double>(now.ticks - anchor.ticks) / static_cast<double>(now.ns - anchor.ns);
    anchor = now;
}

std::uint64_t Sampler::Clock::ticks_at(std::uint64_t kernel_ns) const {
    const auto ago_ns = static_cast<double>(static_cast<std::int64_t>(now_ns() - kernel_ns));
    return anchor.ticks - static_cast<std::uint64_t>(std::llround(ago_ns * ticks_per_ns));
}

Sampler::Sampler(const RecordReader& record, std::size_t cpus, std::optional<unsigned> rate_hz)
    : info_(record.info()),
      header_(record.header()),
      cpus_(cpus),
      rate_hz_(rate_hz),
      logs_(record.descriptor()),
      space_(info_.pid_in_proc),
      clock_{info_.anchor, 1 / info_.anchor.ns_per_tick(), time_namespace_offset_ns()} {
    try {
        thread_ = std::thread([this] { run(); });
    } catch (const std::system_error&) {
        stopped_ = true;
        notes_.insert("there are no samples, since the collector could not start a thread; raise 'ulimit -u'");
    }
}

Sampler::~Sampler() {
    if (!thread_.joinable()) return;
    {
        const std::lock_guard lock(mutex_);
        is_destroyed_ = true;
    }
    ++header_.mailbox.sampler_doorbell;
    core::futex_wake(header_.mailbox.sampler_doorbell);
    thread_.join();
}

void Sampler::stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
}

void Sampler::run() {
    constexpr long idle_ms = 1000;
    for (;;) {
        const std::uint32_t rung = header_.mailbox.sampler_doorbell;
        std::unique_lock lock(mutex_);
        if (is_destroyed_) return;
        try {
            if (!stopped_) drain();
        } catch (const std::bad_alloc&) {
            stopped_ = true;  // The report says how much of the run the samples cover.
        }
        const long interval_ms = stopped_ ? idle_ms : static_cast<long>(interval_ns_ / 1'000'000);
        const auto rest_ms = std::min<long>(4, std::ssize(subjects_) / 32);  // A wide team would keep ringing.
        lock.unlock();
        if (rest_ms > 0) core::sleep_ms(rest_ms);
        core::futex_wait(header_.mailbox.sampler_doorbell, rung, interval_ms);
    }
}

SampleSet Sampler::samples() {
    const std::lock_guard lock(mutex_);
    if (!stopped_) drain();
    SampleSet set = attribution_.copy();
    set.notes.insert(set.notes.end(), notes_.begin(), notes_.end());
    return set;
}

std::uint64_t Sampler::period_ns(const Subject& subject) const {
    if (rate_hz_) return 1'000'000'000 / *rate_hz_;
    if (subject.thread == info_.pid) return rate_.main_period_ns();
    if (subject.last_life == UINT64_MAX) return rate_.period_ns();
    const std::uint64_t life = std::max(subject.last_life, core::elapsed(subject.owned_since, clock_.anchor.ticks));
    return rate_.period_ns(static_cast<std::uint64_t>(std::min(1e18, static_cast<double>(life) / clock_.ticks_per_ns)));
}

/// Rings take from an allowance that all of the user's processes share. Where the application has little locked memory
/// of its own to fall back on, we leave it half.
void Sampler::attach(Subject& subject) {
    const bool is_short = core::resource_limit(RLIMIT_MEMLOCK).rlim_cur < 4 * core::usual_ring_bytes && geteuid() != 0;
    std::size_t rings = 0;
    std::size_t locked_bytes = 0;
    for (const Subject& other : subjects_) {
        rings += other.ring != nullptr ? 1U : 0U;
        locked_bytes += other.ring != nullptr ? other.ring->bytes() : 0;
    }
    // More threads than CPUs cannot all run at once.
    const std::size_t bytes = core::usual_ring_bytes / (is_short ? 2 : 1) / (rings < cpus_ ? 1 : 4);
    // The id comes from memory that the application can overwrite.
    if (core::system_call(SYS_tgkill, info_.pid, subject.thread, 0) != 0 && errno != EPERM) return;
    try {
        if (is_short && locked_bytes + bytes > cpus_ * core::usual_ring_bytes)
            throw std::system_error(ENOMEM, std::generic_category());
        subject.ring = std::make_unique<PerfRing>(subject.thread, period_ns(subject), bytes);
    } catch (const std::system_error& error) {
        if (error.code().value() != ESRCH)
            notes_.insert("some or all threads were not sampled: " + why_not_sampled(error.code().value()));
        return;
    }
    subject.system_time.restart(core::clock_ns() - static_cast<std::uint64_t>(clock_.namespace_offset_ns),
                                subject.ring->period_ns());
    subject.duty = DutyCycle(clock_.now_ns());
    maps_are_stale_ = true;  // It may have loaded a library already.
}

void Sampler::follow_owners() {
    for (std::size_t log = 0; log < subjects_.size(); ++log) {
        Subject& subject = subjects_[log];
        if (subject.has_ended) {
            attribution_.close(log);
            subject = {.owned_since = subject.owned_since, .ring = {}, .system_time = {}};
        }
        const pid_t owner = logs_.log(log).owner;
        const std::uint64_t since = logs_.log(log).owned_since;
        if (owner <= 0 || subject.thread != 0 || since == subject.owned_since) continue;
        subject.thread = owner;
        // The log says when that thread ended, in the entry before the new owner's first.
        if (const auto before = state_at(logs_.log(log), since - 1); before && subject.owned_since != 0)
            subject.last_life = core::elapsed(subject.owned_since, logs_.log(log)[before->entry].ticks);
        subject.owned_since = since;
        attach(subject);
    }
}

void Sampler::keep_awake(std::size_t log) {
    constexpr std::uint64_t least_ns = 30'000'000;
    attribution_.keep_awake(
        log, clock_.ticks_at(clock_.now_ns() +
                             std::max(least_ns, 3 * std::max(period_ns(subjects_[log]), subjects_[log].sample_ns()))));
}

/// Each ring gives the samples from where the one before it was full.
void Sampler::take_early_samples() {
    std::uint64_t covered_ns = 0;
    const std::vector<EarlySamples> rings = logs_.take_early_samples();
    for (const auto& [entry, records] : rings) {
        const std::uint64_t period_ns = std::clamp<std::uint64_t>(entry.period_ns, 1'000'000, 1'000'000'000);
        space_.read_maps();
        std::uint64_t sampled_ns = 0;
        std::string_view rest = records;
        for (PerfRecord record; !(record = PerfRecord::first_of(rest)).bytes.empty();
             rest.remove_prefix(record.bytes.size())) {
            if (record.header().type == PERF_RECORD_MMAP2) space_.add(record.mapping());
            if (record.header().type == PERF_RECORD_SAMPLE && (sampled_ns += period_ns) > covered_ns)
                attribution_.add_early(record.snapshot(), weight_of(1, period_ns));
        }
        space_.read_maps();
        covered_ns = std::max(covered_ns, sampled_ns);
        if (entry.is_full != 0) continue;
        // The rest was in the kernel.
        const std::uint64_t missed =
            std::min<std::uint64_t>(core::elapsed(covered_ns, entry.cpu_ns) / period_ns, UINT32_MAX);
        if (missed > 1) attribution_.add_early(std::nullopt, weight_of(missed - 1, period_ns));
        return;
    }
    if (rings.empty()) return;
    notes_.insert(
        fmt::format("of {:.3g} s before the first region, only the first {:.3g} s were sampled; starting the "
                    "program through likwid-auto samples it all",
                    weight_of(1, rings.back().entry.cpu_ns).seconds, weight_of(1, covered_ns).seconds));
}

void Sampler::take_system_time(std::size_t log, const SystemTime::Times& times) {
    for (const std::uint64_t time_ns : times)
        attribution_.add({log, clock_.ticks_at(time_ns), weight_of(1, subjects_[log].sample_ns()), std::nullopt});
}

void Sampler::take(std::size_t log, PerfRecord record) {
    Subject& subject = subjects_[log];
    const perf_event_header header = record.header();
    const std::uint64_t time_ns = record.time_ns();
    const std::uint64_t ticks = clock_.ticks_at(time_ns);
    if (header.type == PERF_RECORD_MMAP2) return space_.add(record.mapping());
    // An ending thread may still run when another has its log.
    const std::uint64_t owned_since = logs_.log(log).owned_since;
    if (owned_since != subject.owned_since && ticks >= owned_since) return;
    switch (header.type) {
        case PERF_RECORD_SAMPLE: {
            const ThreadSnapshot snapshot = record.snapshot();
            // A thread that we do not sample may have loaded it.
            if (!space_.holds(snapshot.address) && !std::exchange(maps_were_read_, true)) space_.read_maps();
            take_system_time(log, subject.system_time.sampled(time_ns));
            attribution_.add({log, ticks, weight_of(1, subject.sample_ns()), snapshot});
            ++batch_samples_;
            return;
        }
        case PERF_RECORD_SWITCH:
            if ((header.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) return subject.system_time.switched_in(time_ns);
            subject.duty.count_switch();
            [[fallthrough]];
        case PERF_RECORD_EXIT: return take_system_time(log, subject.system_time.switched_out(time_ns));
        case PERF_RECORD_LOST:
        case PERF_RECORD_THROTTLE:
        case PERF_RECORD_UNTHROTTLE:
            maps_are_stale_ = true;
            return subject.system_time.restart(time_ns, subject.ring->period_ns());
        case PERF_RECORD_COMM:  // After an exec, the samples are another program's.
            stopped_ = stopped_ || (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
            return;
        default: return;
    }
}

void Sampler::drain() {
    const std::uint64_t last_ns = clock_.now_ns();
    clock_.update();
    logs_.update(header_.used_bytes);
    subjects_.resize(logs_.log_count());
    take_early_samples();
    std::ignore = attribution_.take_frame_count();  // Those say nothing of the rate from now on.
    maps_were_read_ = false;
    batch_samples_ = 0;

    // In the order of their times, since one thread may replace a library that another has just run.
    std::vector<std::pair<PerfRecord, std::size_t>> records;
    for (std::size_t log = 0; log < subjects_.size(); ++log) {
        Subject& subject = subjects_[log];
        const bool is_new = logs_.log(log).owned_since != subject.owned_since;
        subject.has_ended = subject.thread != 0 && (is_new || logs_.log(log).owner != subject.thread);
        bool is_awake = is_new || subject.ring == nullptr || !subject.duty.is_on();
        for (const PerfRecord record :
             subject.ring ? subject.ring->read_until(clock_.now_ns()) : std::vector<PerfRecord>()) {
            records.emplace_back(record, log);
            is_awake = is_awake || record.header().type == PERF_RECORD_SAMPLE;
        }
        if (is_awake) keep_awake(log);
    }
    std::ranges::stable_sort(records, {}, [](const auto& one) { return one.first.time_ns(); });
    for (const auto& [record, log] : records) {
        take(log, record);
        if (stopped_) return;
    }
    for (std::size_t log = 0; log < subjects_.size(); ++log) {
        Subject& subject = subjects_[log];
        if (subject.ring == nullptr) continue;
        subject.ring->release();
        if (subject.ring->fill() >= 1) subject.system_time.restart(clock_.now_ns(), subject.ring->period_ns());
        if (!subject.has_ended) take_system_time(log, subject.system_time.quiet_until(clock_.now_ns()));
    }
    attribution_.settle();
    follow_owners();
    if (std::exchange(maps_are_stale_, false)) space_.read_maps();
    plan_ahead(clock_.now_ns() - last_ns);
}

void Sampler::follow_duty_cycle(Subject& subject) {
    constexpr std::uint64_t maps_interval_ns = 100'000'000;
    const bool was_on = subject.duty.is_on();
    subject.duty.update(clock_.now_ns());
    if (subject.duty.is_on() == was_on) return;
    subject.ring->turn(!was_on);
    subject.system_time.skip_to(clock_.now_ns());
    if (was_on || clock_.now_ns() < maps_due_ns_) return;
    maps_are_stale_ = true;  // It may have loaded a library unseen.
    maps_due_ns_ = clock_.now_ns() + maps_interval_ns;
}

void Sampler::plan_ahead(std::uint64_t since_last_ns) {
    constexpr double shortest_ns = 1e6;
    constexpr double longest_ns = 2e8;
    constexpr double wanted_fill = 0.5;
    rate_.update(static_cast<double>(core::elapsed(info_.anchor.ns, clock_.anchor.ns)) * 1e-9, batch_samples_,
                 attribution_.take_frame_count());
    double interval_ns = std::min(longest_ns, 2 * static_cast<double>(interval_ns_));
    for (Subject& subject : subjects_) {
        if (subject.ring == nullptr) continue;
        PerfRing& ring = *subject.ring;
        if (ring.period_ns() != period_ns(subject)) {
            ring.set_period(period_ns(subject));
            subject.system_time.change_period(clock_.now_ns(), ring.period_ns());
        }
        interval_ns =
            std::min(interval_ns, wanted_fill * static_cast<double>(ring.capacity_in_samples() * ring.period_ns()));
        if (!rate_hz_) follow_duty_cycle(subject);
        interval_ns = std::min(
            interval_ns, static_cast<double>(core::elapsed(clock_.now_ns(), subject.duty.due_ns())) + shortest_ns);
        // Context switches can fill it faster than samples do.
        if (ring.fill() > wanted_fill / 2)
            interval_ns = std::min(interval_ns, static_cast<double>(since_last_ns) * wanted_fill / ring.fill());
    }
    interval_ns_ = static_cast<std::uint64_t>(std::max(shortest_ns, interval_ns));
}

}  // namespace likwid_auto::collector
