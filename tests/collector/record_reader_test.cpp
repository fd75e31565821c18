// The collector's copy of the record: whole where the record is sound, and never misled where it is not.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <functional>
#include <random>

#include "tests/collector/fake_clock.h"
#include "tests/collector/made_record.h"

namespace likwid_auto::test {
namespace {

using core::EntryType;
using core::RegionKind;

TEST(RecordReader, CopiesEachEntryOnceAndFollowsTheRows) {
    MadeRecord record;
    record.writer.append(EntryType::module, core::ModuleEntry{{}, 0, 2, {7, 9, 11}, 0x1000}, "libsolver.so");
    const std::uint32_t marker = record.region(RegionKind::marker);
    core::ThreadRow& row = record.thread({.context = marker, .thread = 3}, Spent{.work = 10}.totals(), {5, 8, 0, 0});
    EXPECT_EQ(record.read().thread_rows.at(0).totals.calls, 1);

    record.writer.append_note("late");
    row.add(Spent{.calls = 2, .work = 4}.totals(), std::array{core::CounterTotals{1, 2, 1, 0}});
    row.cpu = 6;
    row.open = 1;
    const collector::RecordCopy& copy = record.read();
    EXPECT_FALSE(copy.damaged);
    ASSERT_EQ(copy.modules.size(), 1);
    EXPECT_EQ(copy.modules[0].path, "libsolver.so");
    EXPECT_THAT(copy.modules[0].build_id, testing::ElementsAre(7, 9));
    ASSERT_EQ(copy.sites.size(), 2);
    EXPECT_EQ(copy.sites[1].text, "tag");
    EXPECT_THAT(copy.notes, testing::ElementsAre("late"));
    ASSERT_EQ(copy.thread_rows.size(), 1);
    const auto& read = copy.thread_rows[0];
    EXPECT_EQ(std::tuple(read.key.thread, read.totals.calls, read.cpu, read.open), std::tuple(3, 3, 6, true));
    EXPECT_EQ(std::tuple(read.counters.at(0).value, read.counters.at(0).missed_ns), std::tuple(6, 1));
}

TEST(RecordReader, AWriterKilledInMidUpdateLeavesItsLastWholeTotals) {
    MadeRecord record;
    const std::uint32_t marker = record.region(RegionKind::marker);
    core::ThreadRow& row = record.thread({.context = marker}, Spent{.work = 10}.totals());
    row.copies[(row.version + 1) & 1].calls = UINT64_MAX;
    EXPECT_FALSE(record.read().damaged);
    EXPECT_EQ(record.built(marker).wall_s, 10);
}

TEST(RecordReader, ARowWithImpossibleTotalsKeepsItsLastSoundOnes) {
    constexpr std::uint64_t too_long = (MadeRecord::now_ns - MadeRecord::start_ns) * 4096 + 1;
    core::ThreadTotals more_skipped_than_made;
    more_skipped_than_made.skipped_calls = 2;
    const std::vector<std::pair<core::ThreadTotals, core::CounterTotals>> additions{
        {Spent{.calls = too_long}.totals(), {}},   {Spent{.work = too_long}.totals(), {}},
        {Spent{.barrier = too_long}.totals(), {}}, {Spent{.lock = too_long}.totals(), {}},
        {Spent{.span = too_long}.totals(), {}},    {more_skipped_than_made, {}},
        {Spent{}.totals(), {NAN, 1, 0, 0}},        {Spent{}.totals(), {-1, 1, 0, 0}},
        {Spent{}.totals(), {1, 1, 2, 0}}};
    for (const auto& [totals, counter] : additions) {
        MadeRecord record;
        const std::uint32_t marker = record.region(RegionKind::marker);
        core::ThreadRow& row = record.thread({.context = marker}, Spent{.work = 10}.totals());
        core::ThreadRow& other = record.thread({.context = marker, .thread = 1}, Spent{.work = 10}.totals());
        EXPECT_FALSE(record.read().damaged);
        row.add(totals, {&counter, 1});
        other.add(Spent{.work = 5}.totals(), std::array<core::CounterTotals, 1>());
        EXPECT_TRUE(record.read().damaged);
        const profile::Region region = record.built(marker);
        EXPECT_EQ(region.threads.at(0).calls, 1);
        EXPECT_EQ(region.threads.at(1).calls, 2);
    }
}

/// Entries are numbered by their order, so nothing after a bad one can be used.
TEST(RecordReader, StopsAtAnEntryThatRefersToNothing) {
    core::SiteEntry in_unknown_module;
    in_unknown_module.code.module = 1;
    const std::vector<std::function<void(MadeRecord&)>> mistakes{
        [](MadeRecord& record) { record.region(RegionKind::count); },
        [](MadeRecord& record) { record.region(RegionKind::gpu); },
        [](MadeRecord& record) { record.region(RegionKind::marker, {.header = {}, .parent = 2}); },
        [](MadeRecord& record) {
            record.writer.append(EntryType::context, core::ContextEntry{{}, 2});
        },
        [&](MadeRecord& record) { record.writer.append(EntryType::site, in_unknown_module); },
        [](MadeRecord& record) { record.thread({.context = 2}, {}); },
        [](MadeRecord& record) { record.thread({.context = 1, .group = 2}, {}); },
        [](MadeRecord& record) { record.writer.append_row<core::ThreadRow>(EntryType::thread_row, {.context = 1}); },
        [](MadeRecord& record) { record.writer.append(static_cast<EntryType>(7), core::NoteEntry{}); }};
    for (const auto& mistake : mistakes) {
        MadeRecord record;
        record.writer.append_note("before");
        mistake(record);
        record.writer.append_note("after");
        EXPECT_TRUE(record.read().damaged);
        EXPECT_THAT(record.read().notes, testing::ElementsAre("before"));
    }
}

TEST(RecordReader, RefusesWhatIsNotARecordOfThisBuild) {
    const int fd = memfd_create("other", 0);
    EXPECT_THROW(collector::RecordReader{fd}, std::runtime_error);
    ASSERT_EQ(ftruncate(fd, core::first_entry_offset), 0);
    EXPECT_THROW(collector::RecordReader{fd}, std::runtime_error);
    close(fd);
}

TEST(RecordReader, AddsUpPausesAndCountsAnOpenOneUntilNow) {
    MadeRecord record;
    core::PauseClock& pauses = record.writer.header().pauses;
    pauses.begin(1100);
    pauses.end(1150);
    EXPECT_EQ(record.read().paused_ns, 50);
    pauses.begin(1900);
    EXPECT_EQ(record.read().paused_ns, 150);
    set_clock(2500);
    EXPECT_EQ(record.read().paused_ns, 650);
}

TEST(RecordReader, AnyScribblesGiveFilesThatTheReportReads) {
    EXPECT_FALSE(survive_scribbles(""));
    std::mt19937 random(1);
    int noticed = 0;
    for (int round = 0; round < 1000; ++round) {
        std::string scribbles(4 + random() % 40, '\0');
        for (char& byte : scribbles) byte = static_cast<char>(random() % 3 == 0 ? random() % 4 : random());
        noticed += survive_scribbles(scribbles) ? 1 : 0;
    }
    EXPECT_GT(noticed, 300);
}

}  // namespace
}  // namespace likwid_auto::test
