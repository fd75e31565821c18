// What the report makes of samples with chosen numbers.
#include <gmock/gmock.h>

#include <sstream>

#include "profile/profile_file.h"
#include "support/text.h"
#include "tests/report/made_run.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::test {
namespace {

using profile::Frame;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Frame own(const std::string& function, int line, bool inlined = false) {
    return {function, "app", "src/app.c", line, inlined};
}

const Frame sine{"sin", "libm.so.6"};

report::Options as_format(report::Format format) {
    report::Options options;
    options.format = format;
    return options;
}

/// A team that has 60 samples in flux, 30 in sin, 10 in the kernel and 50 in waits.
MadeRun sampled_team(std::optional<int> rank = std::nullopt, std::uint64_t flux_samples = 40) {
    MadeRun made(10, rank);
    const profile::Region& team = made.parallel("sweep", {9.9, 9.9});
    made.sample(&team, {own("sweep", 43), own("flux", 12)}, flux_samples);
    made.sample(&team, {own("sweep", 43), own("flux", 14), own("limit", 5, true)}, 20);
    made.sample(&team, {own("sweep", 44), sine}, 30);
    made.sample(&team, {{"[system time]"}}, 10);
    made.sample(&team, {}, 50);
    return made;
}

TEST(HotSpotReport, SharesAreOfTheWorkAndALibraryIsUnderItsCallersLine) {
    const Json region = json_of({sampled_team()})["regions"][0];
    EXPECT_EQ(region["samples"], 100);
    EXPECT_EQ(region["waiting_samples"], 50);
    EXPECT_EQ(each(region["hot"], "function"), Json({"flux", "sin", "[system time]"}));
    EXPECT_EQ(each(region["hot"], "module"), Json({"app", "libm.so.6", nullptr}));
    EXPECT_NEAR(region["hot"][0]["share"], 0.6, 1e-9);
    EXPECT_NEAR(region["hot"][0]["lines"][0]["share"], 0.4, 1e-9);
    EXPECT_EQ(each(region["hot"][0]["lines"], "line"), Json({12, 5}));
    EXPECT_EQ(each(region["hot"][0]["lines"], "function"), Json({"flux", "limit"}));
    EXPECT_EQ(each(region["hot"][1]["lines"], "line"), Json({44}));
    EXPECT_EQ(region["hot"][1]["caller"], "sweep");
    EXPECT_THAT(report_of({sampled_team()}), ContainsRegex("\nsin \\(libm\\) +~30 +~0.30 +called at app.c:44 +sweep"));
}

TEST(HotSpotReport, CodeFromASystemHeaderIsAtTheUsersLine) {
    MadeRun made;
    const Frame header{"std::max", "app", "/usr/include/c++/12/algorithm", 99, true};
    made.sample(nullptr, {own("solve", 7), header}, 30);
    made.sample(nullptr, {own("solve", 8), {"std::sort", "app", header.file, 98}}, 20);
    const Json hot = json_of({made})["serial"]["hot"];
    EXPECT_EQ(each(hot[0]["lines"], "line"), Json({7}));
    EXPECT_EQ(each(hot[0]["lines"], "call"), Json({false}));
    EXPECT_EQ(each(hot[1]["lines"], "line"), Json({8}));
    EXPECT_EQ(each(hot[1]["lines"], "call"), Json({true}));
}

TEST(HotSpotReport, TooFewSamplesGiveNoClaim) {
    MadeRun made;
    made.parallel("sweep", {1, 1});
    made.sample(nullptr, {own("init", 3)}, 19);
    const Json json = json_of({made});
    EXPECT_EQ(json["serial"]["samples"], 19);
    EXPECT_EQ(json["serial"]["hot"], Json::array());
    EXPECT_THAT(report_of({made}), Not(HasSubstr("init")));
}

TEST(HotSpotReport, ANoteAsksForDebugInformationOnlyWhereItWouldHelp) {
    const auto notes = [](const Frame& frame) {
        MadeRun made;
        made.sample(nullptr, {frame}, 100);
        return json_of({made})["notes"].dump();
    };
    EXPECT_THAT(notes({"solve", "app"}), HasSubstr("build it with -g"));
    EXPECT_EQ(notes(own("solve", 1)), "[]");
    EXPECT_EQ(notes({"app+0x10", "app"}), "[]");
    EXPECT_EQ(notes(sine), "[]");
}

TEST(HotSpotReport, RanksAreMergedByTimeWhateverTheirRates) {
    std::vector<MadeRun> ranks{sampled_team(0), MadeRun(10, 1)};
    ranks[1].marker("only here", {1});  // So that the team has another context.
    ranks[1].sample(&ranks[1].parallel("sweep", {9, 9}), {own("sweep", 43), own("flux", 12)}, 10).weight.seconds = 1;
    const Json region = json_of(ranks)["regions"][0];
    EXPECT_EQ(region["samples"], 110);
    EXPECT_NEAR(region["hot"][0]["share"], 0.8, 1e-9);
    EXPECT_EQ(each(region["hot"][0]["lines"], "samples"), Json({50, 20}));
}

TEST(HotSpotReport, FoldedStacksHaveRegionsAndMicroseconds) {
    MadeRun made = sampled_team();
    made.sample(&made.marker("a;b\nc", {1}), {{"[truncated]"}, own("deep", 1)}, 1);
    report::Options options = as_format(report::Format::folded);
    EXPECT_EQ(report_of({made}, options),
              "app;a,b\\x0ac;[truncated];deep 10000\n"
              "app;sweep (app.c:42);[system time] 100000\n"
              "app;sweep (app.c:42);[waiting] 500000\n"
              "app;sweep (app.c:42);sweep;flux 400000\n"
              "app;sweep (app.c:42);sweep;flux;limit 200000\n"
              "app;sweep (app.c:42);sweep;sin 300000\n");
    options.regions = {"a;b"};
    EXPECT_EQ(report_of({made}, options), "app;a,b\\x0ac;[truncated];deep 10000\n");
    EXPECT_THROW(std::ignore = report_of({MadeRun()}, options), InputError);
}

TEST(HotSpotReport, ADiffClaimsOnlyChangesBeyondTheSamplingError) {
    const auto diff = [](const MadeRun& before, const MadeRun& after, report::Format format) {
        const Scratch directory;
        std::ostringstream out;
        report::write_diff(report::load_report({before.save(directory, "old")}, {}),
                           report::load_report({after.save(directory, "new")}, {}), {}, as_format(format), out);
        return out.str();
    };
    const Json hot = Json::parse(diff(sampled_team(), sampled_team({}, 140), report::Format::json))["hot"];
    EXPECT_EQ(hot[0]["function"], "flux");
    EXPECT_NEAR(hot[0]["new_cpu_s"], 1.6, 1e-9);
    EXPECT_EQ(each(hot, "significant"), Json({true, false, false}));
    EXPECT_THAT(diff(sampled_team(), sampled_team({}, 140), report::Format::table),
                ContainsRegex("\nflux +~0.60 +~1.60 +\\+1.00 "));
    EXPECT_THAT(diff(sampled_team(), sampled_team({}, 50), report::Format::table),
                ContainsRegex("\nflux +~0.60 +~0.70 +unclear "));
    MadeRun unsampled = sampled_team();
    unsampled.stored.samples.reset();
    EXPECT_EQ(Json::parse(diff(sampled_team(), unsampled, report::Format::json))["hot"], Json::array());
}

TEST(HotSpotReport, SerialTimeAsleepIsNotPutOnAFunction) {
    const auto finding = [](std::uint64_t samples) {
        MadeRun made;
        made.parallel("sweep", {2, 2});
        made.sample(nullptr, {own("init", 3)}, samples);
        return json_of({made})["findings"][0];
    };
    EXPECT_THAT(finding(790)["text"].get<std::string>(), HasSubstr("serial code, mostly in init (app.c:3);"));
    EXPECT_EQ(finding(790)["line"], 3);
    EXPECT_THAT(finding(80)["text"].get<std::string>(), Not(HasSubstr("init")));
    EXPECT_THAT(finding(80)["evidence"].get<std::string>(), HasSubstr("~10% in init"));
    EXPECT_THAT(finding(80)["next_step"].get<std::string>(), Not(HasSubstr("init")));
}

TEST(HotSpotReport, TheSlowThreadsFunctionIsTheOneWithItsExtraTime) {
    const auto evidence = [](double rare_s) {
        MadeRun made;
        const profile::Region& team = made.parallel("sweep", {6, 10});
        made.sample(&team, {own("common", 1)}, 1200);
        made.sample(&team, {own("rare", 2)}, 400);
        profile::Samples& samples = *made.stored.samples;
        samples.frames.insert(samples.frames.end(), {{"common", "app"}, {"rare", "app"}});
        samples.members = {
            {team.context, 0, 2, {600, 6}}, {team.context, 1, 2, {600, 6}}, {team.context, 1, 3, {400, rare_s}}};
        return json_of({made})["findings"][0]["evidence"].get<std::string>();
    };
    EXPECT_THAT(evidence(4),
                HasSubstr("Thread 1 spends about 100% of its extra time in rare (app.c:2), by 400 samples."));
    EXPECT_THAT(evidence(0.4), Not(HasSubstr("extra time")));  // The rest was sleep.
}

TEST(HotSpotReport, OnlyAHotScalarLoopOverArraysIsAFinding) {
    const auto kinds = [](const profile::Loop& loop, std::uint64_t samples, std::uint64_t vector_samples = 0) {
        MadeRun made;
        made.sample(nullptr, {own("other", 1)}, 500);
        made.sample(nullptr, {own("triad", 9)}, samples).loop = 1;
        if (vector_samples != 0) made.sample(nullptr, {own("triad", 9)}, vector_samples).loop = 2;
        made.stored.samples->loops = {loop, {.offset = 99, .vector_bits = 256}};
        return each(json_of({made})["findings"], "kind");
    };
    const profile::Loop scalar{.vector_bits = 64, .elementwise = true};
    EXPECT_EQ(kinds(scalar, 500), Json::array({"scalar-loop"}));
    EXPECT_TRUE(kinds(scalar, 100).empty());
    EXPECT_TRUE(kinds(scalar, 500, 50).empty());  // It is the vector loop's remainder.
    EXPECT_TRUE(kinds({.vector_bits = 64}, 500).empty());
    EXPECT_TRUE(kinds({.vector_bits = 64, .mixed = true, .elementwise = true}, 500).empty());
    EXPECT_TRUE(kinds({.vector_bits = 128, .elementwise = true}, 500).empty());
}

TEST(HotSpotReport, TheFirstScreenStillFitsAndKeepsNamesAsText) {
    MadeRun made(40);
    made.stored.groups[0].name = "OS";
    for (int i = 0; i < 12; ++i) {
        const profile::Region& team = made.parallel(fmt::format("sweep{}", i), {i < 4 ? 6.0 : 1.0, 1}, i);
        made.sample(&team, {{fmt::format("flux\033[2J{}", i), "app", "\033[2J.c", 1}}, 100);
        made.sample(&team, {}, 100);
    }
    const std::string table = report_of({made});
    EXPECT_LE(std::ranges::count(table, '\n'), 35) << table;
    EXPECT_THAT(table, HasSubstr("Hot spots (estimates, 1200 samples)"));
    EXPECT_THAT(table, Not(HasSubstr("\033")));
}

TEST(HotSpotReport, SamplesThatPointNowhereAreRefused) {
    const auto refusal = [](auto damage) -> std::string {
        MadeRun made = sampled_team();
        damage(*made.stored.samples);
        try {
            std::ignore = profile::parse_profile(profile::to_json(made.stored), "p");
        } catch (const InputError& error) {
            return error.what();
        }
        return "accepted";
    };
    EXPECT_EQ(refusal([](auto&) {}), "accepted");
    EXPECT_THAT(refusal([](auto& samples) { samples.stacks[0].caller = 1; }), HasSubstr("before its caller"));
    EXPECT_THAT(refusal([](auto& samples) { samples.stacks[0].frame = 99; }), HasSubstr("a frame that is not there"));
    EXPECT_THAT(refusal([](auto& samples) { samples.frames[0].inlined = true; }), HasSubstr("inlined into nothing"));
    EXPECT_THAT(refusal([](auto& samples) { samples.rows[0].stack = 99; }), HasSubstr("stack or loop"));
    EXPECT_THAT(refusal([](auto& samples) { samples.rows[0].loop = 1; }), HasSubstr("stack or loop"));
    EXPECT_THAT(refusal([](auto& samples) { samples.rows[0].gap = 1; }), HasSubstr("a gap that is not there"));
    EXPECT_THAT(refusal([](auto& samples) {
                    samples.members.push_back({1, 0, 99, {}});
                }),
                HasSubstr("a frame that is not"));
    EXPECT_THAT(refusal([](auto& samples) {
                    for (std::uint32_t i = 0; i < 5000; ++i) samples.stacks.push_back({8 + i, 0});
                }),
                HasSubstr("over 4096 frames"));
}

}  // namespace
}  // namespace likwid_auto::test
