#include "tests/collector/made_record.h"

#include <sys/mman.h>

#include <algorithm>

#include "profile/marker_file.h"
#include "profile/profile_file.h"
#include "tests/collector/fake_clock.h"
#include "tools/collector/builder/construct_builder.h"
#include "tools/collector/builder/gpu_regions.h"
#include "tools/collector/builder/wall_time.h"
#include "tools/collector/output/marker_output.h"

namespace likwid_auto::test {

using core::EntryType;
using core::RegionKind;

core::ThreadTotals Spent::totals() const {
    core::ThreadTotals totals;
    totals.calls = calls;
    totals.ticks[core::Activity::work] = work;
    totals.ticks[core::Activity::barrier] = barrier;
    totals.ticks[core::Activity::lock] = lock;
    totals.span = span;
    totals.last_span = last_span;
    return totals;
}

MadeRecord::MadeRecord() : fd_(writer.map_shared()) {
    set_clock(now_ns);
    writer.header().info.start_ns = start_ns;
    writer.header().info.anchor = {start_ns, start_ns};
    plan->group_count = 2;
    plan->groups[0].event_count = 3;
    plan->groups[0].sources = {core::Source::task_clock, core::Source::thread_counter, core::Source::socket_counter};
    plan->groups[0].thread_counter_count = 1;
    plan->groups[0].thread_counters[0].event = 1;
    plan->groups[1].event_count = 1;
    plan->groups[1].sources[0] = core::Source::task_clock;
    plan->socket_counter_count = 3;
    plan->socket_counters[0] = plan->socket_counters[1] = {.event = 2, .socket = 0, .scale = 64};
    plan->socket_counters[2] = {.event = 2, .socket = 1, .scale = 64};
    reader_ = std::make_unique<collector::RecordReader>(fd_);
    reader_->publish(*plan);
    region(RegionKind::program);
}

MadeRecord::~MadeRecord() {
    constexpr std::size_t first_mapping_bytes = std::size_t{4}
                                                << 20;  // The writer leaves it to the end of the process.
    munmap(&writer.header(), first_mapping_bytes);
    close(fd_);
}

std::uint32_t MadeRecord::region(RegionKind kind, core::ContextEntry context) {
    core::SiteEntry site;
    site.kind = kind;
    context.site = writer.append(EntryType::site, site, "tag").number;
    return writer.append(EntryType::context, context).number;
}

core::ThreadRow& MadeRecord::thread(core::RowKey key, const core::ThreadTotals& totals, core::CounterTotals counter) {
    key.counter_count = key.group == 0 ? 1 : 0;
    auto& row = *writer.append_row<core::ThreadRow>(EntryType::thread_row, key);
    row.add(totals, {&counter, key.counter_count});
    return row;
}

core::LaunchRow& MadeRecord::launches(core::RowKey key, const core::LaunchTotals& totals) {
    auto& row = *writer.append_row<core::LaunchRow>(EntryType::launch_row, key);
    row.add(totals, {});
    return row;
}

void MadeRecord::sockets(std::uint32_t context, const core::LaunchTotals& read,
                         const std::array<core::CounterTotals, 3>& counts) {
    writer.append_row<core::LaunchRow>(EntryType::socket_row, {.context = context, .counter_count = 3})
        ->add(read, counts);
}

std::span<char> MadeRecord::entries() {
    const auto all = writer.contents();
    return std::span(const_cast<char*>(all.data()), all.size()).subspan(core::first_entry_offset);
}

const collector::RecordCopy& MadeRecord::read() {
    reader_->read_rows();
    return reader_->copy();
}

profile::Region MadeRecord::built(std::uint32_t context, std::size_t group, const collector::RunFacts& run) {
    for (const profile::Region& region : collector::build_regions(read(), *plan, run)) {
        if (region.context == static_cast<int>(context) && region.group == group) return region;
    }
    throw std::runtime_error("that context and group have no region");
}

namespace {

void add_every_type_of_entry(MadeRecord& record) {
    record.writer.append(EntryType::module, core::ModuleEntry{}, "libsolver.so");
    record.writer.append_note("a note");
    const std::uint32_t marker = record.region(RegionKind::marker);
    const std::uint32_t team = record.region(RegionKind::parallel, {.header = {}, .parent = marker});
    const std::uint32_t routine = record.region(RegionKind::thread);
    for (const std::uint32_t context : {1U, marker, routine})
        record.thread({.context = context}, Spent{.work = 90, .span = 90}.totals(), {5, 10, 2, 1});
    for (const std::uint32_t number : {0U, 1U})
        record.thread({team, number, 2}, Spent{2, 30, 5, 5, 50, 20}.totals(), {7, 10, 0, 0});
    record.launches({.context = team, .team_size = 2}, {2, 80, 80, 4, 0, {30, 50}});
    record.sockets(team, {.calls = 2, .extremes = {}}, {{{1, 9, 0, 0}, {2, 9, 3, 0}, {3, 9, 0, 0}}});
    record.writer.append_row<core::LifeRow>(EntryType::life_row, {.context = routine})->add({90, 4, {'i', 'o'}}, {});
    for (const auto kind : {core::ConstructKind::loop, core::ConstructKind::mutex, core::ConstructKind::gap}) {
        const auto number =
            record.writer.append(EntryType::construct, core::ConstructEntry{{}, 0, team, 0, kind}).number;
        core::ConstructRow& row =
            *record.writer.append_construct_row(number, 0, kind == core::ConstructKind::loop ? 2 : 0);
        for (core::Tally* sum : {&row.calls, &row.time, &row.wait}) sum->add(2);
    }
    for (const auto role : {core::GpuText::group, core::GpuText::column, core::GpuText::tag})
        record.writer.append(EntryType::gpu_text, core::GpuTextEntry{{}, 0, role, core::GpuEvent::busy_seconds}, "gpu");
    record.writer.append_row<core::GpuRow>(EntryType::gpu_row, {.context = 1})->replace({.calls = 1, .wall_ns = 5});
}

}  // namespace

bool survive_scribbles(std::string_view scribbles) {
    MadeRecord record;
    add_every_type_of_entry(record);
    if (scribbles.size() % 2 != 0) record.read();  // The damage may come before or after the first checkpoint.
    const std::span<char> entries = record.entries();
    while (scribbles.size() > 3) {
        const auto byte = [&](std::size_t i) -> std::size_t { return static_cast<unsigned char>(scribbles[i]); };
        const std::size_t offset = (byte(0) + 256 * byte(1)) % entries.size();
        const std::string_view bytes = scribbles.substr(3, 1 + byte(2) % 8);
        bytes.copy(&entries[offset], entries.size() - offset);
        scribbles.remove_prefix(3 + bytes.size());
    }

    const collector::RecordCopy& copy = record.read();
    profile::Profile made;
    made.groups = {{"A", "", {{"a", "A", false, ""}, {"b", "B", false, ""}, {"c", "C", true, ""}}, {}},
                   {"B", "", {{"a", "A", false, ""}}, {}}};
    made.regions = collector::build_regions(copy, *record.plan, finished_run);
    std::vector<profile::Construct> named;
    named.reserve(copy.constructs.size());
    for (const auto& [entry, text] : copy.constructs)
        named.push_back({.kind = entry.kind, .name = text, .ends_region = entry.ends_region != 0});
    collector::add_constructs(copy, named, finished_run, made.regions);
    made.gaps = collector::build_gaps(copy, finished_run);
    collector::add_gpu_regions(copy, made);
    (void)profile::parse_profile(profile::to_json(made), "the profile");
    (void)profile::parse_marker_file(collector::to_marker_file(made, 2, {}), "the marker file");
    return copy.damaged;
}

}  // namespace likwid_auto::test
