#include "core/session/rescue_rows.h"

#include <sys/mman.h>

#include <algorithm>
#include <tuple>

#include "core/base/text_buffer.h"
#include "core/record/row_sum.h"

namespace likwid_auto::core {
namespace {

struct RowReference {
    const SiteEntry* site;
    const ThreadRow* row;
    bool recursive;

    [[nodiscard]] auto region() const noexcept { return std::tuple(site, row->key.group); }
    [[nodiscard]] auto thread() const noexcept {
        return std::tuple(site, row->key.group, row->key.by_creation, row->key.thread);
    }
};

/// The record's entries by number, and its finished rows in the file's order.
class RecordIndex {
public:
    RecordIndex(std::span<const char> record, const Plan& plan) noexcept
        : most_(record.size() / entry_alignment), bytes_(most_ * (3 * sizeof(void*) + sizeof(RowReference))) {
        memory_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (!usable()) return;
        EntryHeader header;
        for (std::size_t at = first_entry_offset; (header = entry_at(record.data(), at, record.size())).bytes != 0;
             at += header.bytes) {
            add(header, record.data() + at, plan);
        }
        std::ranges::sort(rows(), {}, &RowReference::thread);
    }
    ~RecordIndex() {
        if (usable()) munmap(memory_, bytes_);
    }
    RecordIndex(const RecordIndex&) = delete;
    RecordIndex& operator=(const RecordIndex&) = delete;

    [[nodiscard]] bool usable() const noexcept { return memory_ != MAP_FAILED; }
    [[nodiscard]] std::span<RowReference> rows() const noexcept {
        return {reinterpret_cast<RowReference*>(list(3)), row_count_};
    }
    [[nodiscard]] const ModuleEntry* module(std::uint32_t number) const noexcept {
        return entry<ModuleEntry>(0, number);
    }

private:
    [[nodiscard]] const void** list(std::size_t which) const noexcept {
        return static_cast<const void**>(memory_) + which * most_;
    }

    template <typename Entry>
    [[nodiscard]] const Entry* entry(std::size_t which, std::uint32_t number) const noexcept {
        return number - 1 < counts_[which] ? static_cast<const Entry*>(list(which)[number - 1]) : nullptr;
    }

    void add(EntryHeader header, const char* start, const Plan& plan) noexcept {
        const std::size_t which = static_cast<std::size_t>(header.type) - static_cast<std::size_t>(EntryType::module);
        if (which < counts_.size()) list(which)[counts_[which]++] = start;
        if (header.type != EntryType::thread_row) return;
        const auto* row = reinterpret_cast<const ThreadRow*>(start);
        const auto* context = entry<ContextEntry>(2, row->key.context);
        const SiteEntry* site = context == nullptr ? nullptr : entry<SiteEntry>(1, context->site);
        const bool sound = site != nullptr && site->kind < RegionKind::count && row->key.group < plan.group_count &&
                           row->key.counter_count <= max_thread_counters &&
                           ThreadRow::bytes(row->key.counter_count) <= header.bytes;
        if (sound && row->totals().calls != 0) rows().data()[row_count_++] = {site, row, context->recursive != 0};
    }

    std::size_t most_;
    std::size_t bytes_;
    void* memory_ = MAP_FAILED;
    std::array<std::size_t, 3> counts_{};  // Modules, sites and contexts.
    std::size_t row_count_ = 0;
};

/// Calls `visit` for each run of rows that agree in `key`.
template <typename KeyOf, typename Visit>
void for_each_run(std::span<RowReference> rows, KeyOf key, Visit&& visit) noexcept {
    for (std::size_t length = 0; !rows.empty(); rows = rows.subspan(length)) {
        for (length = 1; length < rows.size() && (rows[length].*key)() == (rows[0].*key)();) ++length;
        visit(rows.first(length));
    }
}

void write_tag(const MarkerFileWriter& writer, const RecordIndex& index, std::size_t region,
               const RowReference& first) noexcept {
    const SiteEntry& site = *first.site;
    if (region_kinds[site.kind].named_by == NamedBy::tag)
        return writer.tag(region, text_after(site, site.header.bytes), first.row->key.group);
    const CodeAddress address = site.code.offset != 0 ? site.code : site.callers[0];
    const ModuleEntry* module = index.module(address.module);
    const std::string_view path = module == nullptr ? "" : text_after(*module, module->header.bytes);
    TextBuffer<300> name;
    name << (path.empty() ? program_invocation_short_name : base_name(path));
    if (site.kind != RegionKind::program) (name << "+0x").number(address.offset, 16);
    writer.tag(region, name.view(), first.row->key.group);
}

void write_row(const MarkerFileWriter& writer, const Process& process, std::size_t region,
               std::span<RowReference> parts) noexcept {
    RowSum sum;
    for (const RowReference& part : parts) {
        const RowSum copy = RowSum::of(*part.row);
        if (part.recursive) {
            sum.totals.calls += copy.totals.calls;
        } else {
            sum.add(copy);
        }
    }
    const std::uint8_t group = parts[0].row->key.group;
    const PlannedGroup& planned = process.plan.groups[group];
    const auto& ticks = sum.totals.ticks;
    const std::uint64_t counted = region_kinds[parts[0].site->kind].is_team() ? ticks[Activity::work] : ticks.sum();
    const double seconds = static_cast<double>(counted) * process.anchor.ns_per_tick() * 1e-9;
    writer.row({region, group, parts[0].row->cpu, sum.totals.calls, seconds, planned.event_count},
               [&](std::size_t event) { return event_value(planned, event, sum.totals, sum.counters); });
}

}  // namespace

bool write_record_as_marker_file(Process& process, MarkerFileWriter writer) noexcept {
    const RecordIndex index(process.record.contents(), process.plan);
    if (!index.usable()) return false;
    std::size_t regions = 0;
    std::size_t most_threads = 1;
    for_each_run(index.rows(), &RowReference::region, [&](std::span<RowReference> rows) {
        std::size_t threads = 0;
        for_each_run(rows, &RowReference::thread, [&](auto) { ++threads; });
        most_threads = std::max(most_threads, threads);
        ++regions;
    });
    writer.header(most_threads, regions, process.plan.group_count, {});
    std::size_t region = 0;
    for_each_run(index.rows(), &RowReference::region, [&](auto rows) { write_tag(writer, index, region++, rows[0]); });
    region = 0;
    for_each_run(index.rows(), &RowReference::region, [&](std::span<RowReference> rows) {
        for_each_run(rows, &RowReference::thread, [&](auto parts) { write_row(writer, process, region, parts); });
        ++region;
    });
    return true;
}

}  // namespace likwid_auto::core
