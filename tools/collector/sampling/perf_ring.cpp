#include "tools/collector/sampling/perf_ring.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include <bit>
#include <system_error>

#include "core/base/system.h"
#include "core/counters/perf_event.h"

namespace likwid_auto::collector {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);
constexpr std::uint32_t stack_bytes = 8192;
constexpr std::size_t register_bytes = word_bytes * std::popcount(core::sampled_registers);
constexpr std::size_t sample_bytes = core::bytes_of_sample(stack_bytes);

perf_event_attr ring_attributes(std::uint64_t period_ns) {
    perf_event_attr attributes = core::sampling_attributes(period_ns, stack_bytes);
    attributes.use_clockid = true;
    attributes.clockid = CLOCK_MONOTONIC;
    attributes.sample_id_all = attributes.context_switch = attributes.task = true;
    attributes.comm = attributes.comm_exec = true;
    return attributes;
}

std::size_t page_bytes() { return static_cast<std::size_t>(getpagesize()); }

}  // namespace

PerfRecord PerfRecord::first_of(std::string_view records) {
    const std::size_t size = PerfRecord{records}.header().size;
    return {size >= sizeof(perf_event_header) && size <= records.size() ? records.substr(0, size) : ""};
}

std::uint64_t PerfRecord::time_ns() const {
    return at(header().type == PERF_RECORD_SAMPLE ? 2 * word_bytes : bytes.size() - word_bytes);
}

ThreadSnapshot PerfRecord::snapshot() const {
    constexpr std::size_t registers_at = 4 * word_bytes;
    constexpr std::size_t stack_at = registers_at + register_bytes + word_bytes;
    const std::size_t room = at(stack_at - word_bytes);
    if (room == 0 || room > stack_bytes || bytes.size() != core::bytes_of_sample(room) ||
        at(3 * word_bytes) != PERF_SAMPLE_REGS_ABI_64)
        return {at(word_bytes)};
    return {at(word_bytes), bytes.substr(registers_at, register_bytes),
            bytes.substr(stack_at, std::min<std::size_t>(at(stack_at + room), room))};
}

Mapping PerfRecord::mapping() const {
    const std::uint64_t start = at(2 * word_bytes);
    const std::string_view path = bytes.substr(std::min(bytes.size(), 9 * word_bytes));
    return {start, start + at(3 * word_bytes), at(4 * word_bytes), at(6 * word_bytes), path.substr(0, path.find('\0'))};
}

PerfRing::PerfRing(pid_t thread, std::uint64_t period_ns, std::size_t bytes) : period_ns_(period_ns) {
    fd_ = core::open_perf_event(ring_attributes(period_ns), {thread});
    if (fd_ < 0) throw std::system_error(-fd_, std::generic_category());
    for (bytes = std::max(bytes, page_bytes()); bytes >= std::max(smallest_bytes, page_bytes()); bytes /= 2) {
        void* mapping = mmap(nullptr, page_bytes() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd_, 0);
        if (mapping == MAP_FAILED) continue;
        page_ = static_cast<perf_event_mmap_page*>(mapping);
        data_ = {static_cast<const char*>(mapping) + page_bytes(), bytes};
        turn(true);
        return;
    }
    close(fd_);
    throw std::system_error(ENOMEM, std::generic_category());
}

PerfRing::~PerfRing() {
    munmap(page_, page_bytes() + data_.size());
    close(fd_);
}

void PerfRing::turn(bool on) const {
    core::system_call(SYS_ioctl, fd_, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void PerfRing::set_period(std::uint64_t period_ns) {
    if (core::system_call(SYS_ioctl, fd_, PERF_EVENT_IOC_PERIOD, &period_ns) == 0) period_ns_ = period_ns;
}

std::size_t PerfRing::capacity_in_samples() const { return data_.size() / sample_bytes; }

std::vector<PerfRecord> PerfRing::read_until(std::uint64_t time_ns) {
    const std::uint64_t head = __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE);
    fill_ = std::min(1.0, static_cast<double>(head - tail_) / static_cast<double>(data_.size() - sample_bytes));
    std::vector<PerfRecord> records;
    while (tail_ < head) {
        const std::string_view rest = data_.substr(tail_ % data_.size());
        PerfRecord record = PerfRecord::first_of(rest);
        if (record.bytes.empty()) {
            wrapped_.assign(rest).append(data_.substr(0, PerfRecord{rest}.header().size - rest.size()));
            record = PerfRecord::first_of(wrapped_);
        }
        if (record.bytes.empty() || record.time_ns() > time_ns) break;
        records.push_back(record);
        tail_ += record.bytes.size();
    }
    return records;
}

void PerfRing::release() { __atomic_store_n(&page_->data_tail, tail_, __ATOMIC_RELEASE); }

}  // namespace likwid_auto::collector
