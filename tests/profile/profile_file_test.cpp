#include "profile/profile_file.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "support/text.h"
#include "tests/support/command.h"

namespace likwid_auto::profile {
namespace {

using testing::HasSubstr;

std::string sample_text() { return test::read_file(test::source("tests/golden/version-1/sockets/run.txt.json")); }

std::string sample_with(const std::string& old_text, const std::string& new_text) {
    std::string text = sample_text();
    return text.replace(text.find(old_text), old_text.size(), new_text);
}

std::string profile_refusal(const std::string& text) {
    try {
        (void)parse_profile(text, "p.json");
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

TEST(ProfileFile, WhateverAClockSaysWhatIsWrittenCanBeRead) {
    for (const double odd : {-1.0, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
        Profile profile = parse_profile(sample_text(), "sample");
        Process& process = profile.process;
        process.running = true;
        process.started_at = process.written_at = process.wall_s = process.checkpoint_s = odd;
        profile.machine.clock_hz = odd;
        for (Region& region : profile.regions) {
            region.wall_s = region.fork_s = region.join_s = region.overhead_s = odd;
            region.shortest_s = region.mean_s = region.longest_s = odd;
            region.team_s.fill(odd);
            for (ThreadRow& row : region.threads) {
                row.seconds.fill(odd);
                row.cpu_s = row.page_faults = row.context_switches = odd;
                std::ranges::fill(row.events, Count{odd, 0.5});
                row.events.at(0) = {1, odd};
            }
        }
        EXPECT_EQ(profile_refusal(to_json(profile)), "accepted") << odd;
    }
}

TEST(ProfileFile, ReadsVersion1) {
    const Profile profile = parse_profile(sample_text(), "sample");
    EXPECT_EQ(profile.process.rank, 3);
    EXPECT_EQ(profile.machine.cpus.at(1).socket, 1);
    EXPECT_TRUE(profile.groups.at(0).events.at(2).socket_wide);
    EXPECT_EQ(profile.regions.at(0).site.name, "caf\xe9 \"solve\"");
    const Region& region = profile.regions.at(1);
    EXPECT_EQ(region.calls, UINT64_MAX);
    EXPECT_EQ(region.parent, 1);
    EXPECT_EQ(region.sockets.at(0).events.at(2).value, 640);
    const ThreadRow& row = region.threads.at(0);
    EXPECT_EQ(std::tie(row.thread, row.cpu, row.calls, row.migrations), std::tuple(1, 7, 100U, 5U));
    EXPECT_EQ(std::tie(row.seconds[core::Activity::work], row.seconds[core::Activity::barrier],
                       row.seconds[core::Activity::closing], row.seconds[core::Activity::lock]),
              std::tuple(0.1, 0.2, 0.3, 0.4));
    EXPECT_EQ(std::tie(row.cpu_s, row.page_faults, row.context_switches), std::tuple(0.09, 2000.0, 3.0));
    EXPECT_EQ(std::tie(row.events[0].value, row.events[0].coverage), std::tuple(1000.5, 0.25));
    EXPECT_EQ(row.events[1].value, std::nullopt);
}

TEST(ProfileFile, WritesWhatItRead) { EXPECT_EQ(to_json(parse_profile(sample_text(), "sample")), sample_text()); }

TEST(ProfileFile, KeepsEveryBitOfNumbersAndNames) {
    std::mt19937_64 random(1);
    Profile profile;
    profile.groups.resize(1);
    profile.regions.resize(2000);
    int context = 0;
    for (Region& region : profile.regions) {
        region.context = ++context;
        region.wall_s = std::ldexp(static_cast<double>(random()), static_cast<int>(random() % 140) - 120);
        for (auto length = random() % 12; length > 0; --length) {
            region.site.name += random() % 2 == 0 ? static_cast<char>(random()) : "\\xe9\""[random() % 5];
        }
    }
    const Profile copy = parse_profile(to_json(profile), "random");
    for (std::size_t i = 0; i < profile.regions.size(); ++i) {
        ASSERT_EQ(copy.regions.at(i).site.name, profile.regions[i].site.name);
        ASSERT_EQ(copy.regions[i].wall_s, profile.regions[i].wall_s);
    }
}

TEST(ProfileFile, IgnoresWhatALaterReleaseAdds) {
    EXPECT_EQ(profile_refusal(sample_with("\"line\":42", "\"line\":42,\"column\":{\"a\":[1]}")), "accepted");
    EXPECT_EQ(profile_refusal(sample_with("0.25],null,null]]", "0.25],null,null],17]")), "accepted");
}

TEST(ProfileFile, NamesTheDamage) {
    const std::vector<std::array<std::string, 3>> cases = {
        {"\"version\":1", "\"version\":2", "version 2"},
        {"likwid-auto-profile", "other", "not a likwid-auto profile"},
        {"\"pid\":4711,", "", "process: \"pid\" is missing"},
        {"\"pid\":4711", "\"pid\":99999999999", "out of range"},
        {"\"wall_s\":1.75", "\"wall_s\":-1", "regions: entry 2: wall_s: a number is negative"},
        {"\"wall_s\":1.75", "\"wall_s\":1e999", "not valid JSON"},
        {"\"wall_s\":1.75", "\"wall_s\":\"1\"", "a number was expected"},
        {"\"calls\":1,", "\"calls\":-1,", "out of range"},
        {"\"context\":2,\"group\":0", "\"context\":2,\"group\":1", "a group that is not there"},
        {"\"context\":2", "\"context\":1", "claim one context"},
        {"\"context\":1", "\"context\":1,\"parent\":2", "encloses itself"},
        {"[null,null,640]", "[null,640]", "as many counts"},
        {"[0,-1,1,2,", "[0,-1,1,", "too few columns"},
        {"1000.5,0.25", "1000.5,2", "above 1"},
        {"\"marker\"", "\"loop\"", "kind is unknown"},
        {"\"regions\":[", "\"regions\":[7,", "an object was expected"},
        {"\"a note\"", std::string(100000, '[') + std::string(100000, ']'), "nested too deeply"},
    };
    for (const auto& [old_text, new_text, cause] : cases) {
        EXPECT_THAT(profile_refusal(sample_with(old_text, new_text)), HasSubstr(cause));
    }
}

TEST(ProfileFile, RefusesEveryTruncation) {
    const std::string text = sample_text();
    for (std::size_t size = 0; size + 1 < text.size(); ++size) {
        ASSERT_THAT(profile_refusal(text.substr(0, size)), HasSubstr("p.json: the profile is truncated")) << size;
    }
}

TEST(ProfileFile, ThrowsOnlyInputErrorForChangedBytes) {
    std::mt19937 random(2);
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string text = sample_text();
        text[random() % text.size()] = "0-e\"[]{},:n\xff"[random() % 12];
        refused += profile_refusal(text).starts_with("p.json: ") ? 1 : 0;
    }
    EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace likwid_auto::profile
