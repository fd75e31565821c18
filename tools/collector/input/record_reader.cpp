#include "tools/collector/input/record_reader.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <tuple>

#include "core/counters/thread_counters.h"

namespace likwid_auto::collector {
namespace {

constexpr std::uint32_t most_threads = 1U << 24;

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

bool are_known(std::span<const core::CodeAddress> addresses, const RecordCopy& copy) {
    return std::ranges::all_of(addresses, [&](core::CodeAddress one) { return one.module <= copy.modules.size(); });
}

bool at_most(std::uint64_t bound, std::initializer_list<std::uint64_t> values) { return std::max(values) <= bound; }

/// No call takes less than a tick, and one writer cannot have spent more time than has passed. `bound` allows for the
/// governor's weights.
bool plausible(const core::ThreadTotals& totals, std::uint64_t bound) {
    return at_most(bound, {totals.calls, std::ranges::max(totals.ticks), totals.span, totals.overhead, totals.last_span,
                           totals.cpu_ns, totals.page_faults, totals.context_switches, totals.migrations,
                           totals.untimed, totals.unread, totals.extremes.longest}) &&
           totals.skipped_calls <= totals.calls && totals.extremes.shortest <= totals.extremes.longest;
}

bool plausible(const core::LaunchTotals& totals, std::uint64_t bound) {
    return at_most(bound, {totals.calls, totals.duration, totals.wall, totals.join, totals.outermost,
                           totals.extremes.longest}) &&
           totals.skipped_calls <= totals.calls && totals.extremes.shortest <= totals.extremes.longest;
}

bool plausible(const core::LifeTotals& totals, std::uint64_t bound) {
    return at_most(bound, {totals.examined, totals.preempted_ns});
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
    // If `ulimit -v` leaves us no room to read the record and name its regions, the library does better without us.
    constexpr std::size_t least_room_bytes = std::size_t{2} << 20;
    void* room = mmap(nullptr, least_room_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) throw std::bad_alloc();
    munmap(room, least_room_bytes);
    plan_ = &plan;
    if (pwrite(fd_, &plan, sizeof plan, core::plan_offset) != sizeof plan)
        throw std::runtime_error("it cannot write the plan");
}

void RecordReader::mark_excluded(std::size_t site) const {
    constexpr std::uint8_t yes = 1;
    const std::size_t place = copy_.sites[site].offset + offsetof(core::SiteEntry, is_excluded);
    std::ignore = pwrite(fd_, &yes, sizeof yes, static_cast<off_t>(place));  // If it fails, the site is measured.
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
    if (type == core::EntryType::thread_row) return plan_->groups[group].thread_counter_count;
    if (type != core::EntryType::socket_row) return 0;
    return static_cast<std::size_t>(std::ranges::count(plan_->sockets(), group, &core::SocketCounter::group));
}

template <typename Totals>
bool RecordReader::add_row(std::vector<RowCopy<Totals>>& rows, core::EntryHeader header) {
    const core::RowKey key = reinterpret_cast<const core::Row<Totals>*>(view_ + next_offset_)->key;
    const bool sound = key.context - 1 < copy_.contexts.size() && key.group < plan_->group_count &&
                       key.counter_count == counters_of(header.type, key.group) &&
                       core::Row<Totals>::bytes(key.counter_count) <= header.bytes && key.thread < most_threads &&
                       key.team_size < most_threads;
    if (sound)
        rows.push_back({key, {}, std::vector<core::CounterTotals>(key.counter_count), -1, false, next_offset_, false});
    return sound;
}

bool RecordReader::add_construct(core::EntryHeader header) {
    const char* start = view_ + next_offset_;
    const auto entry = load<core::ConstructEntry>(start);
    const bool sound = entry.context - 1 < copy_.contexts.size() && entry.after <= copy_.contexts.size() &&
                       entry.kind < core::ConstructKind::count && entry.schedule < core::Schedule::count &&
                       entry.anchor <= core::Anchor::none && are_known(entry.frames, copy_);
    if (sound) copy_.constructs.push_back({entry, text_of(entry, start, header)});
    return sound;
}

bool RecordReader::add_construct_row() {
    const auto& row = *reinterpret_cast<const core::ConstructRow*>(view_ + next_offset_);
    const ConstructRowCopy copy{
        .construct = row.construct, .thread = row.thread, .team_size = row.team_size, .offset = next_offset_};
    const bool sound = copy.construct - 1 < copy_.constructs.size() && copy.team_size < most_threads &&
                       copy.thread < std::max(copy.team_size, 1U);
    if (sound) copy_.construct_rows.push_back(copy);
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
            const bool has_sites = entry.kind < core::RegionKind::count && !core::region_kinds[entry.kind].on_device();
            if (!has_sites || entry.kernel > copy_.sites.size() || !are_known({&entry.code, 1}, copy_) ||
                !are_known(entry.callers, copy_))
                return false;
            copy_.sites.push_back({entry, text_of(entry, start, header), next_offset_});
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
        case core::EntryType::life_row: return add_row(copy_.life_rows, header);
        case core::EntryType::thread_log:
        case core::EntryType::early_samples:
        case core::EntryType::activity_clock:
        case core::EntryType::trace_ring: return true;  // The sampler and the recorder read these.
        case core::EntryType::construct: return add_construct(header);
        case core::EntryType::construct_row: return add_construct_row();
        case core::EntryType::mpi_row: return add_mpi_row();
        case core::EntryType::mpi_channel: {
            const auto& channel = *reinterpret_cast<const core::MpiChannel*>(start);
            copy_.mpi.channels.push_back({.id = channel.id, .members = channel.members, .offset = next_offset_});
            return true;
        }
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
    bool sound = used >= next_offset_ && used <= file_bytes_;
    copy_.out_of_memory = sound && !map_at_least(used);
    if (copy_.out_of_memory) return;
    // Entries are numbered by their order, so none can be used after a bad one.
    while (sound && next_offset_ < used) {
        const core::EntryHeader header = core::entry_at(view_, next_offset_, used);
        sound = header.bytes != 0 && add_entry(header);
        if (sound) next_offset_ += header.bytes;
    }
    copy_.damaged = copy_.damaged || !sound;
}

std::uint64_t RecordReader::age_of(std::uint64_t moment) const {
    return moment < info_.anchor.ticks ? 0 : core::elapsed(moment, core::ticks());
}

std::uint64_t RecordReader::largest_total() const {
    constexpr std::uint64_t slack = 4096;
    const std::uint64_t passed =
        std::max(core::elapsed(info_.anchor.ticks, core::ticks()), core::clock_ns() - info_.start_ns);
    return std::min(passed, UINT64_MAX / 4 / slack) * slack;
}

template <typename Totals>
void RecordReader::update_rows(std::vector<RowCopy<Totals>>& rows) {
    constexpr int attempts = 100'000;  // A writer in a tight loop makes most of them fail.
    const std::uint64_t bound = largest_total();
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
        if constexpr (requires { totals.extremes; }) {
            if (copy_.contexts[copy.key.context - 1].recursive != 0) totals = {.calls = totals.calls, .extremes = {}};
        }
        copy.damaged = copy.damaged || row.key != copy.key || !plausible(totals, bound) ||
                       !std::ranges::all_of(counters, plausible_counter);
        copy_.damaged = copy_.damaged || copy.damaged;
        if (copy.damaged) continue;
        copy.totals = totals;
        copy.counters = counters;
        copy.cpu = std::max<int>(row.cpu, -1);
        const std::uint64_t open = row.open;
        copy.open = open != 0;
        copy.open_for = open < core::open_for_good ? age_of(open)
                                                   : std::min(open - core::open_for_good, age_of(info_.anchor.ticks));
    }
}

void RecordReader::update_construct_rows() {
    const std::uint64_t bound = largest_total();
    for (ConstructRowCopy& copy : copy_.construct_rows) {
        const auto& row = *reinterpret_cast<const core::ConstructRow*>(view_ + copy.offset);
        ConstructRowCopy now = copy;
        now.calls = row.calls.get();
        now.time = row.time.get();
        now.wait = row.wait.get();
        now.excess = row.excess.get();
        now.is_estimate = row.is_estimate != 0;
        if (row.construct != copy.construct || !at_most(bound, {now.calls, now.time, now.wait, now.excess})) {
            copy_.damaged = true;
            continue;
        }
        copy_.changes += now.calls;
        if (const std::uint64_t waiting = age_of(row.waiting_since.get()); waiting != 0) {
            now.calls += 1;
            now.wait += waiting;
        }
        copy = now;
    }
}

void RecordReader::update_process() {
    constexpr int attempts = 1000;
    ProcessCopy& process = copy_.process;
    process.concurrency.reset();
    for (int attempt = 0; !process.concurrency && attempt < attempts; ++attempt) {
        core::Concurrency::Cells cells;
        if (header_->concurrency.read(info_.anchor.ticks, core::ticks(), cells)) process.concurrency = cells;
    }
    process.start_up = std::min(header_->start_up.get(), age_of(info_.anchor.ticks));
    process.change_cost = std::min(header_->change_cost.get(), age_of(info_.anchor.ticks));
    process.thread_cost = std::min(header_->thread_cost.load(), largest_total());
    const std::uint64_t last_team = header_->last_team.get();
    process.last_team = last_team <= copy_.contexts.size() ? static_cast<std::uint32_t>(last_team) : 0;
    process.since_last_team = age_of(header_->last_team_ended.get());
    process.cpu_ns = header_->usage.cpu_ns.get();
    process.system_ns = std::min(header_->usage.system_ns.get(), process.cpu_ns);
    process.page_faults = header_->usage.page_faults.get();
    process.peak_bytes = header_->usage.peak_bytes.get();
}

void RecordReader::read_rows() {
    read_new_entries();
    copy_.changes = next_offset_;
    update_rows(copy_.thread_rows);
    update_rows(copy_.launch_rows);
    update_rows(copy_.socket_rows);
    update_rows(copy_.gpu_rows);
    update_rows(copy_.life_rows);
    update_construct_rows();
    update_process();
    update_mpi_rows();
    update_mpi_channels();
    copy_.refused_markers = header_->refused_markers == 1;
    const std::uint64_t now_ns = core::clock_ns();
    const std::uint64_t paused_ns = header_->pauses.total_ns(now_ns);
    if (paused_ns <= now_ns - info_.start_ns) copy_.paused_ns = paused_ns;
}

}  // namespace likwid_auto::collector
