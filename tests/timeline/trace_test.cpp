// From made-up events to the file, and from there to spans.
#include <gmock/gmock.h>

#include <random>

#include "tests/report/made_run.h"
#include "tests/timeline/chrome_trace.h"
#include "tools/report/trace/chrome_output.h"

namespace likwid_auto::test {
namespace {

using core::Activity;
using core::TraceEvent;
using enum core::TraceKind;
using testing::ElementsAre;
using testing::HasSubstr;

Json convert(const std::string& profile, const report::Options& options = {}) {
    const report::Report loaded = report::load_report({profile}, options);
    report::Timeline timeline(loaded);
    std::string text;
    report::write_chrome_trace(loaded, timeline, [&](std::string_view piece) { text += piece; });
    return Json::parse(text);
}

/// Each span as "name start-end" in milliseconds, after a dot for each span around it.
std::vector<std::string> outline(const MadeRun& made, const std::string& thread, const report::Options& options = {}) {
    const Scratch directory;
    std::vector<std::string> lines;
    for (const ChromeSpan& span : spans_of(convert(made.save(directory, "run.json"), options))) {
        if (!span.thread.starts_with(thread)) continue;
        lines.push_back(fmt::format("{}{} {}-{}{}", std::string(span.depth, '.'), span.name, span.start_ns / 1'000'000,
                                    span.end_ns / 1'000'000, span.is_open ? " open" : ""));
    }
    return lines;
}

/// The contexts are 2, "step", and inside it 3, a team, and inside that 4, "own".
MadeRun nested_regions() {
    MadeRun made(0.1);
    made.marker("step", {0.05});
    made.parallel("sweep", {0.03, 0.02}).parent = 2;
    made.marker("own", {0.01, 0.01}).parent = 3;
    return made;
}

MadeRun one_launch() {
    MadeRun made = nested_regions();
    made.trace(0, {{10, opened, Activity::work, 2},
                   {20, launched, Activity::closing, 3},
                   {21, joined, Activity::work, 3, 1},
                   {30, state, Activity::mpi, 3, 1},
                   {35, state, Activity::work, 3},
                   {50, state, Activity::closing, 3},
                   {52, closed, Activity::work, 2},
                   {60, closed, Activity::work, 0}});
    made.trace(1, {{24, joined, Activity::work, 3, 4},
                   {25, opened, Activity::work, 4},
                   {26, state, Activity::work, 4},
                   {28, lock_wait, Activity::work, 4, 1},
                   {30, closed, Activity::work, 3},
                   {40, state, Activity::closing, 3},
                   {42, state, Activity::work, 3},
                   {42, task, Activity::work, 3, 2},
                   {45, state, Activity::closing, 3},
                   {45, task, Activity::closing, 3, 0}});
    made.stored.trace->constructs = {"critical block at app.c:7", "task at app.c:9"};
    made.stored.trace->mpi_places = {{"MPI_Recv", "halo (app.c:5)"}};
    return made;
}

TEST(Trace, HasRegionsMarkersWaitsTasksAndMpiCalls) {
    EXPECT_THAT(outline(one_launch(), "thread 0"),
                ElementsAre("app 0-100", ".step 10-60", "..sweep (app.c:42) 20-52", "...starting the team 20-21",
                            "...MPI_Recv at halo (app.c:5) 30-35", "...closing barrier 50-52"));
    // The worker has no event for the team's end, and the marker around the team is not its own.
    EXPECT_THAT(outline(one_launch(), "thread 1"),
                ElementsAre("sweep (app.c:42) 20-52", ".starting the team 20-24", ".own 25-30",
                            "..critical block at app.c:7 26-28", ".closing barrier 40-42", ".task at app.c:9 42-45",
                            ".closing barrier 45-52"));
}

TEST(Trace, AFilterKeepsItsRegionsAndWhatTheyEnclose) {
    report::Options options;
    options.regions = {"own"};
    EXPECT_THAT(outline(one_launch(), "thread", options), ElementsAre("own 25-30", ".critical block at app.c:7 26-28"));
}

TEST(Trace, MarkersThatOverlapAreCutSoThatTheyNest) {
    MadeRun made(0.1);
    made.marker("a", {0.02});
    made.marker("b", {0.02}).parent = 2;
    made.marker("b", {0.02});
    made.trace(0, {{10, opened, Activity::work, 2},
                   {20, opened, Activity::work, 3},
                   {30, closed, Activity::work, 4},
                   {40, closed, Activity::work, 0}});
    EXPECT_THAT(outline(made, "thread"), ElementsAre("app 0-100", ".a 10-30", "..b 20-30", ".b 30-40"));
}

TEST(Trace, AKilledRunsSpansLastToItsEndAndAreOpen) {
    MadeRun made = nested_regions();
    made.stored.process.complete = false;
    made.trace(0, {{10, opened, Activity::work, 2},
                   {20, launched, Activity::closing, 3},
                   {21, joined, Activity::work, 3, 1},
                   {120, opened, Activity::work, 9}});
    made.trace(1, {{24, joined, Activity::work, 3, 4}, {40, state, Activity::closing, 3}});
    EXPECT_THAT(
        outline(made, "thread"),
        ElementsAre("app 0-120 open", ".step 10-120 open", "..sweep (app.c:42) 20-120 open",
                    "...starting the team 20-21", "...a region that is newer than the last checkpoint 120-120 open",
                    "sweep (app.c:42) 20-120 open", ".starting the team 20-24", ".closing barrier 40-120 open"));
}

TEST(Trace, DroppedEventsAreCountedAndNothingIsDrawnAcrossThem) {
    MadeRun made = nested_regions();
    made.trace(0, {{10, opened, Activity::work, 2}, {15, state, Activity::work, 2}});
    made.trace(0, {{70, state, Activity::work, 2}, {80, closed, Activity::work, 0}}).dropped = 1000;
    made.stored.trace->dropped = 1000;
    EXPECT_THAT(outline(made, "thread"),
                ElementsAre("app 0-100", ".step 10-15 open", ".dropped events 15-70", ".step 70-80"));

    // A file that was cut short lacks its last block.
    const Scratch directory;
    const std::string profile = made.save(directory, "run.json");
    std::filesystem::resize_file(directory / "run.trace", std::filesystem::file_size(directory / "run.trace") - 1);
    const Json trace = convert(profile);
    EXPECT_EQ(trace.at("otherData").at("events"), 2);
    EXPECT_EQ(trace.at("otherData").at("dropped"), 1002);
    EXPECT_EQ(spans_of(trace).back().name, "dropped events");
    EXPECT_EQ(spans_of(trace).back().end_ns / 1000, 100'000);
}

TEST(Trace, AMissingOrForeignFileIsRefusedWithTheCause) {
    const Scratch directory;
    const auto refusal = [](const std::string& profile) -> std::string {
        try {
            return convert(profile).dump();
        } catch (const InputError& error) {
            return error.what();
        }
    };
    EXPECT_THAT(refusal(MadeRun().save(directory, "plain.json")), HasSubstr("run it again with likwid-auto --trace"));
    const std::string profile = one_launch().save(directory, "run.json");
    EXPECT_EQ(convert(directory / "run.trace"), convert(profile));
    directory.write("run.trace", profile::trace_header("other"));
    EXPECT_THAT(refusal(profile), HasSubstr("from another run"));
    directory.write("run.trace", "likwid-auto-trace 2 x\n");
    EXPECT_THAT(refusal(profile), HasSubstr("use a newer likwid-auto"));
    std::filesystem::remove(directory / "run.trace");
    EXPECT_THAT(refusal(profile), HasSubstr("keep it beside the profile"));
}

std::vector<TraceEvent> random_events(std::mt19937_64& random, std::uint64_t longest_step,
                                      std::uint64_t largest_number) {
    std::vector<TraceEvent> events(random() % 60);
    std::uint64_t ticks = 0;
    for (TraceEvent& event : events) {
        event = {ticks += random() % longest_step, static_cast<core::TraceKind>(random() % 7),
                 static_cast<Activity>(random() % 6), static_cast<std::uint32_t>(random() % largest_number),
                 random() % largest_number};
    }
    return events;
}

TEST(TraceProperty, BlocksAreReadAsTheyWereWritten) {
    std::mt19937_64 random(16);
    const Scratch directory;
    std::vector<profile::TraceBlock> blocks;
    std::string bytes = profile::trace_header("token");
    for (std::uint32_t i = 0; i < 200; ++i) {
        blocks.push_back({i,
                          {i * i, i % 2 == 0, i % 3 == 0},
                          random() >> i % 64,
                          random_events(random, std::uint64_t{1} << i % 57, std::uint64_t{1} << i % 39)});
        profile::append_block(bytes, blocks.back());
    }
    profile::TraceReader reader(directory.write("run.trace", bytes), "token");
    std::vector<profile::TraceBlock> read;
    for (profile::TraceBlock block; reader.next(block);) read.push_back(block);
    EXPECT_TRUE(read == blocks);
}

TEST(TraceProperty, AnyEventsGiveSpansThatNestAndAnyDamageAtMostARefusal) {
    std::mt19937_64 random(16);
    const Scratch directory;
    std::size_t spans = 0;
    std::size_t refusals = 0;
    for (int round = 0; round < 100; ++round) {
        MadeRun made = nested_regions();
        for (std::uint32_t block = 0; block < 4; ++block)
            made.trace(block % 3, random_events(random, 3, 7)).dropped = random() % 2;
        const std::string profile = made.save(directory, "run.json");
        spans += spans_of(convert(profile)).size();
        std::string bytes = read_file(directory / "run.trace");
        bytes[random() % bytes.size()] = static_cast<char>(random());
        directory.write("run.trace", bytes);
        try {
            spans_of(convert(profile));
        } catch (const InputError&) {
            ++refusals;
        }
    }
    EXPECT_GT(spans, 5000);
    EXPECT_GT(refusals, 5);
}

}  // namespace
}  // namespace likwid_auto::test
