#include "tools/collector/input/record_reader.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "core/counters/thread_counters.h"

namespace likwid_auto::collector {
namespace {

template <typename Entry>
Entry load(const char* start) {
    Entry entry;
    std::memcpy(&entry, start, sizeof entry);
    return entry;
}

template <typename Entry>
std::string text_of(const Entry& copy, const char* start, core::EntryHeader header) {
    return {start + sizeof copy, std::min<std::size_t>(copy.text_bytes, header.bytes - sizeof copy)};
}

bool at_most(std::uint64_t bound, std::initializer_list<std::uint64_t> values) { return std::max(values) <= bound; }

/// No call takes less than a tick, and one writer cannot have spent more time than has passed. `bound` allows for the
/// governor's weights.
bool plausible(const core::ThreadTotals& totals, std::uint64_t bound) {
    return at_most(bound, {totals.calls, std::ranges::max(totals.ticks), totals.span, totals.overhead, totals.last_span,
                           totals.cpu_ns, totals.page_faults, totals.context_switches, totals.migrations,
                           totals.extremes.longest}) &&
           totals.skipped_calls <= totals.calls && totals.extremes.shortest <= totals.extremes.longest;
}

bool plausible(const core::LaunchTotals& totals, std::uint64_t bound) {
    return at_most(bound, {totals.calls, totals.duration, totals.wall, totals.join, totals.extremes.longest}) &&
           totals.skipped_calls <= totals.calls && totals.extremes.shortest <= totals.extremes.longest;
}

bool plausible(const core::GpuTotals& totals, std::uint64_t bound) {
    const auto is_share = [](double coverage) { return coverage > 0 && coverage <= 1; };
    return at_most(bound, {totals.calls, totals.wall_ns}) && is_share(totals.busy_coverage) &&
           is_share(totals.energy_coverage) &&
           std::ranges::none_of(totals.values, [](double value) { return value < 0 || value >= 0x1p63; });
}

bool plausible_counter(const core::CounterTotals& counter) {
    return counter.value >= 0 && counter.value < 0x1p63 && counter.unscaled_ns <= counter.missed_ns &&
           counter.missed_ns <= counter.total_ns;
}

}  // namespace

RecordReader::RecordReader(int fd) : fd_(fd) {
    struct stat status {};
    const bool large_enough =
        fstat(fd, &status) == 0 && static_cast<std::size_t>(status.st_size) >= core::first_entry_offset;
    void* mapping =
        large_enough ? mmap(nullptr, core::first_entry_offset, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (mapping == MAP_FAILED) throw std::runtime_error("it has no record to read");
    file_bytes_ = static_cast<std::size_t>(status.st_size);
    header_ = static_cast<core::Header*>(mapping);
    if (header_->layout != core::Header::this_layout) throw std::runtime_error("the record is from another build");
    info_ = header_->info;
    info_.directory.back() = info_.executable.back() = '\0';
}

RecordReader::~RecordReader() {
    munmap(header_, core::first_entry_offset);
    if (view_ != nullptr) munmap(const_cast<char*>(view_), view_bytes_);
}

void RecordReader::publish(const core::Plan& plan) {
    plan_ = &plan;
    if (pwrite(fd_, &plan, sizeof plan, core::plan_offset) != sizeof plan)
        throw std::runtime_error("it cannot write the plan");
}

bool RecordReader::map_at_least(std::size_t bytes) {
    if (bytes <= view_bytes_) return true;
    bytes = std::min(std::bit_ceil(bytes), file_bytes_);
    void* mapping = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fd_, 0);
    if (mapping == MAP_FAILED) return false;
    if (view_ != nullptr) munmap(const_cast<char*>(view_), view_bytes_);
    view_ = static_cast<const char*>(mapping);
    view_bytes_ = bytes;
    return true;
}

std::size_t RecordReader::counters_of(core::EntryType type, std::size_t group) const {
    if (type == core::EntryType::thread_row) return core::count_thread_counters(plan_->groups[group]);
    if (type == core::EntryType::launch_row) return 0;
    return static_cast<std::size_t>(std::ranges::count(plan_->sockets(), group, &core::SocketCounter::group));
}

template <typename Totals>
bool RecordReader::add_row(std::vector<RowCopy<Totals>>& rows, core::EntryHeader header) {
    constexpr std::uint32_t most_threads = 1U << 24;
    const core::RowKey key = reinterpret_cast<const core::Row<Totals>*>(view_ + next_offset_)->key;
    const bool sound = key.context - 1 < copy_.contexts.size() && key.group < plan_->group_count &&
                       key.counter_count == counters_of(header.type, key.group) &&
                       core::Row<Totals>::bytes(key.counter_count) <= header.bytes && key.thread < most_threads &&
                       key.team_size < most_threads;
    if (sound)
        rows.push_back({key, {}, std::vector<core::CounterTotals>(key.counter_count), -1, false, next_offset_, false});
    return sound;
}

bool RecordReader::add_entry(core::EntryHeader header) {
    const char* start = view_ + next_offset_;
    switch (header.type) {
        case core::EntryType::module: {
            const auto entry = load<core::ModuleEntry>(start);
            if (entry.build_id_bytes > entry.build_id.size()) return false;
            copy_.modules.push_back({text_of(entry, start, header),
                                     {entry.build_id.begin(), entry.build_id.begin() + entry.build_id_bytes},
                                     entry.start_address});
            return true;
        }
        case core::EntryType::site: {
            const auto entry = load<core::SiteEntry>(start);
            const auto known = [&](const core::CodeAddress& address) { return address.module <= copy_.modules.size(); };
            const bool has_sites = entry.kind < core::RegionKind::count && !core::region_kinds[entry.kind].on_device();
            if (!has_sites || !known(entry.code) || !std::ranges::all_of(entry.callers, known)) return false;
            copy_.sites.push_back({entry, text_of(entry, start, header)});
            return true;
        }
        case core::EntryType::context: {
            const auto entry = load<core::ContextEntry>(start);
            if (entry.site - 1 >= copy_.sites.size() || entry.parent > copy_.contexts.size()) return false;
            copy_.contexts.push_back(entry);
            return true;
        }
        case core::EntryType::note:
            copy_.notes.push_back(text_of(load<core::NoteEntry>(start), start, header));
            return true;
        case core::EntryType::thread_row: return add_row(copy_.thread_rows, header);
        case core::EntryType::launch_row: return add_row(copy_.launch_rows, header);
        case core::EntryType::socket_row: return add_row(copy_.socket_rows, header);
        case core::EntryType::gpu_text: {
            const auto entry = load<core::GpuTextEntry>(start);
            copy_.gpu_texts.push_back({entry, text_of(entry, start, header)});
            return true;
        }
        case core::EntryType::gpu_row:
            copy_.gpu_rows.push_back(
                {reinterpret_cast<const core::GpuRow*>(start)->key, {}, {}, -1, false, next_offset_});
            return true;
    }
    return false;
}

void RecordReader::read_new_entries() {
    const std::size_t used = header_->used_bytes.load(std::memory_order_acquire);
    bool sound = used >= next_offset_ && used <= file_bytes_ && map_at_least(used);
    // Entries are numbered by their order, so none can be used after a bad one.
    while (sound && next_offset_ < used) {
        const core::EntryHeader header = core::entry_at(view_, next_offset_, used);
        sound = header.bytes != 0 && add_entry(header);
        if (sound) next_offset_ += header.bytes;
    }
    copy_.damaged = copy_.damaged || !sound;
}

template <typename Totals>
void RecordReader::update_rows(std::vector<RowCopy<Totals>>& rows) {
    constexpr int attempts = 100'000;  // A writer in a tight loop makes most of them fail.
    constexpr std::uint64_t slack = 4096;
    const std::uint64_t passed =
        std::max(core::elapsed(info_.anchor.ticks, core::ticks()), core::clock_ns() - info_.start_ns);
    const std::uint64_t bound = std::min(passed, UINT64_MAX / 4 / slack) * slack;
    std::vector<core::CounterTotals> counters;
    for (RowCopy<Totals>& copy : rows) {
        const auto& row = *reinterpret_cast<const core::Row<Totals>*>(view_ + copy.offset);
        Totals totals;
        counters.resize(copy.counters.size());
        copy_.changes += row.version;  // Before the totals, so that it never claims a call that they lack.
        bool whole = false;
        for (int attempt = 0; !whole && attempt < attempts; ++attempt) whole = row.read(totals, counters);
        if (!whole) continue;
        // Each level of a recursion counts the time of all below it. Nothing but its calls is ever reported.
        if constexpr (!std::is_same_v<Totals, core::GpuTotals>) {
            if (copy_.contexts[copy.key.context - 1].recursive != 0) totals = {.calls = totals.calls, .extremes = {}};
        }
        copy.damaged = copy.damaged || row.key != copy.key || !plausible(totals, bound) ||
                       !std::ranges::all_of(counters, plausible_counter);
        copy_.damaged = copy_.damaged || copy.damaged;
        if (copy.damaged) continue;
        copy.totals = totals;
        copy.counters = counters;
        copy.cpu = std::max<int>(row.cpu, -1);
        copy.open = row.open != 0;
    }
}

void RecordReader::read_rows() {
    read_new_entries();
    copy_.changes = next_offset_;
    update_rows(copy_.thread_rows);
    update_rows(copy_.launch_rows);
    update_rows(copy_.socket_rows);
    update_rows(copy_.gpu_rows);
    copy_.refused_markers = header_->refused_markers == 1;
    const std::uint64_t now_ns = core::clock_ns();
    const std::uint64_t paused_ns = header_->pauses.total_ns(now_ns);
    if (paused_ns <= now_ns - info_.start_ns) copy_.paused_ns = paused_ns;
}

}  // namespace likwid_auto::collector
