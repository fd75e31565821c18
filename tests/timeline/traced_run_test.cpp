// The traces and histories of real runs, against their profiles.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/browser.h"
#include "tests/support/profiled.h"
#include "tests/timeline/chrome_trace.h"

namespace likwid_auto::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

struct TracedRun : Profiled {
    TracedRun(const std::string& compiler, const std::string& scenario, Environment environment = {})
        : Profiled({built("tests/programs/phases_" + compiler), scenario}, tracing(std::move(environment))) {}

    static Environment tracing(Environment environment) {
        environment.insert({{"LIKWID_AUTO_TRACE", "1"}, {"LIKWID_FILEPATH", "run"}, {"OMP_WAIT_POLICY", "passive"}});
        return environment;
    }

    [[nodiscard]] Outcome convert() const {
        return run({built("bin/likwid-auto-report"), "--trace", "-", "."}, {}, directory.path());
    }
};

/// The number of the spans that fit, and their time.
std::pair<std::uint64_t, double> total_of(const std::vector<ChromeSpan>& spans, auto fits) {
    std::pair<std::uint64_t, double> total;
    for (const ChromeSpan& span : spans) {
        if (fits(span)) total = {total.first + 1, total.second + span.seconds()};
    }
    return total;
}

class EachRuntime : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Timeline, EachRuntime, testing::Values("gcc", "clang"),
                         [](const auto& info) { return info.param; });

TEST_P(EachRuntime, TheTracesSumsAreTheProfiles) {
    constexpr double close_s = 20e-6;
    const TracedRun traced(GetParam(), "everything");
    ASSERT_EQ(traced.outcome.status, 0) << traced.outcome.err;
    EXPECT_THAT(traced.directory.files(), testing::ElementsAre("run", "run.json", "run.trace"));
    const Outcome converted = traced.convert();
    EXPECT_THAT(converted.err,
                testing::AllOf(HasSubstr("of 3 threads; none were dropped"), HasSubstr("one host's clock")));
    const std::vector<ChromeSpan> spans = spans_of(Json::parse(converted.out));
    const Results results = traced.results();

    for (const char* name : {"step", "own", "uneven", "tasks", "helper"}) {
        const RegionResult& region = results.region(name);
        for (const ThreadResult& row : region.threads) {
            const std::string thread = (region.kind == "thread" ? "pthread " : "thread ") + std::to_string(row.thread);
            const auto [count, time_s] = total_of(
                spans, [&](auto& span) { return span.name == region.name && span.thread.starts_with(thread); });
            EXPECT_EQ(count, row.calls) << name << ", " << thread;
            EXPECT_NEAR(time_s, region.kind == "marker" ? row.work_s : region.wall_s, close_s)
                << name << ", " << thread;
        }
    }
    for (const auto& [category, wait] : {std::pair("barrier", &ThreadResult::barrier_s),
                                         {"closing", &ThreadResult::closing_s},
                                         {"lock", &ThreadResult::lock_s}}) {
        double profiled_s = 0;
        for (const char* name : {"uneven", "tasks", "helper"}) {
            for (const ThreadResult& row : results.region(name).threads) profiled_s += (row.*wait).value();
        }
        EXPECT_NEAR(total_of(spans, [&, wanted = category](auto& span) { return span.category == wanted; }).second,
                    profiled_s, 10 * close_s)
            << category;
    }
    const auto [tasks, tasks_s] =
        total_of(spans, [](auto& span) { return span.name.starts_with("task at phases.c:"); });
    EXPECT_EQ(tasks, 60);
    EXPECT_GE(tasks_s, 0.06);
}

TEST_P(EachRuntime, AKilledRunKeepsItsTraceUpToTheEnd) {
    const TracedRun traced(GetParam(), "killed");
    EXPECT_EQ(traced.outcome.status, 128 + SIGKILL);
    for (int look = 0; look < 2000 && Json::parse(traced.results().json).at("running") == true; ++look) usleep(10'000);
    const std::vector<ChromeSpan> spans = spans_of(Json::parse(traced.convert().out));
    EXPECT_EQ(total_of(spans, [](auto& span) { return span.name == "own" && !span.is_open; }).first, 10);
    const auto [open, open_s] = total_of(spans, [](auto& span) { return span.category == "parallel" && span.is_open; });
    EXPECT_EQ(open, 2);
    EXPECT_GE(open_s, 2 * 0.03);
}

TEST(Traced, AtItsLimitATraceCountsWhatItDropsAndKeepsTheEnd) {
    const TracedRun traced("gcc", "flood", {{"LIKWID_AUTO_TRACE_LIMIT", "1"}});
    EXPECT_LE(std::filesystem::file_size(traced.directory / "run.trace"), 1 << 20);
    const Json counts = Json::parse(traced.results().json).at("processes").at(0).at("trace");
    EXPECT_EQ(counts.at("events").get<int>() + counts.at("dropped").get<int>(), 800'002);
    EXPECT_THAT(traced.results().notes, HasSubstr("the trace lacks"));
    const Outcome converted = traced.convert();
    EXPECT_THAT(converted.err, HasSubstr(" more were dropped"));
    EXPECT_THAT(converted.out, testing::AllOf(HasSubstr(R"("name":"dropped events")"), HasSubstr(R"("name":"last")")));
    EXPECT_EQ(traced.results().region("often").calls, 400'000);
}

/// The performance panel of Chromium's DevTools has a reader of its own, which builds each thread's tree of spans.
TEST(Traced, ChromiumsTraceEngineReadsTheSameSpans) {
    if (!installed("chromium")) GTEST_SKIP() << "chromium is not installed";
    const std::string text = TracedRun("gcc", "everything").convert().out;
    Json expected;
    for (const ChromeSpan& span : spans_of(Json::parse(text)))
        expected[span.thread].push_back({span.name, span.depth, span.end_ns - span.start_ns});
    Browser browser;
    browser.open("devtools://devtools/bundled/trace_app.html");
    const Json seen = browser.evaluate("const trace = " + text + R"(;
        import("./models/trace/trace.js").then(async ({TraceModel}) => {
          const model = TraceModel.Model.createWithAllHandlers();
          await model.parse(trace.traceEvents);
          const {processes, entryToNode} = (model.parsedTrace(0).data ?? model.parsedTrace(0)).Renderer;
          return Object.fromEntries([...processes.values()].flatMap(({threads}) => [...threads.values()]).map(({name, entries}) =>
              [name, entries.map((entry) => [entry.name, entryToNode.get(entry).depth, Math.round(entry.dur * 1000)])]));
        }, () => "missing"))");
    if (seen == "missing") GTEST_SKIP() << "this Chromium's DevTools have their trace engine elsewhere";
    EXPECT_EQ(seen, expected);
}

TEST_P(EachRuntime, TheHistoryShowsThePhasesInOrderAndAddsUpToTheBreakdown) {
    const Profiled profiled({built("tests/programs/phases_" + GetParam()), "phases"});
    EXPECT_EQ(profiled.directory.files().size(), 2);
    const Json report = Json::parse(profiled.results().json);
    std::map<std::string, double> sums_s;
    std::map<std::string, double> moments;  // Divided by its sum, the mean time at which a part occurs.
    double most_bytes = 0;
    for (const Json& step : report.at("history")) {
        for (const auto& [key, seconds] : step.at("parts").items()) {
            sums_s[key] += seconds.get<double>();
            moments[key] += seconds.get<double>() * step.at("end_s").get<double>();
        }
        most_bytes = std::max(most_bytes, step.at("resident_bytes").get<double>());
    }
    for (const auto& [key, total_s] : report.at("accounting").at("parts").items())
        EXPECT_NEAR(sums_s[key], total_s.get<double>(), 0.05 * report.at("wall_s").get<double>()) << key;
    EXPECT_LT(moments["serial_s"] / sums_s["serial_s"], moments["work_s"] / sums_s["work_s"]);
    EXPECT_LT(moments["work_s"] / sums_s["work_s"], moments["imbalance_s"] / sums_s["imbalance_s"]);
    for (const double bytes : {most_bytes, report.at("processes").at(0).at("peak_bytes").get<double>()})
        EXPECT_THAT(bytes, testing::AllOf(testing::Gt(64 << 20), testing::Lt(96 << 20)));
    EXPECT_LT(report.at("history").back().at("resident_bytes"), 32 << 20);
}

}  // namespace
}  // namespace likwid_auto::test
