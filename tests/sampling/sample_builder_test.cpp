// From a made-up table of samples to a profile's.
#include "tools/collector/builder/sample_builder.h"

#include <gmock/gmock.h>

#include <random>

#include "profile/profile_file.h"
#include "tests/collector/made_record.h"

namespace likwid_auto::collector {
namespace {

class MadeSamples : public testing::Test {
protected:
    /// Stacks of five random functions, of which each has one sample.
    void add_random_stacks(std::size_t count) {
        constexpr std::uint32_t functions = 20'000;
        for (std::uint64_t i = set_.places.size(); i < functions; ++i) set_.places.push_back({{&file_, i}});
        for (std::size_t i = 0; i < count; ++i) {
            for (std::uint32_t depth = 0; depth < 5; ++depth) {
                const auto caller = static_cast<std::uint32_t>(depth == 0 ? 0 : set_.stacks.size());
                set_.stacks.push_back({caller, static_cast<std::uint32_t>(random_() % functions)});
            }
            set_.totals.push_back({{.stack = static_cast<std::uint32_t>(set_.stacks.size())}, {1, 1}});
        }
    }

    profile::Samples built() {
        names_.update(set_, record_.read(), [] { return false; });
        return build_samples(set_, names_, record_.read(), KeptContexts(2), profile_);
    }

    static profile::Weight sum(const profile::Samples& samples) {
        profile::Weight all;
        for (const profile::SampleRow& row : samples.rows) all.add(row.weight);
        return all;
    }

    test::MadeRecord record_;
    CodeFile file_{"app", -1};
    Modules modules_{core::ProcessInfo{}, "app"};
    SiteNames sites_{modules_};
    FrameNames names_{modules_, sites_};
    SampleSet set_;
    profile::Profile profile_;
    std::mt19937 random_{1};
};

TEST_F(MadeSamples, TheProfileStopsGrowingAndLosesNoSample) {
    std::vector<std::size_t> sizes;
    for (const std::size_t more : {3000U, 9000U}) {
        add_random_stacks(more);
        set_.totals.back().second = {500, 500};
        profile_.samples = built();
        sizes.push_back(profile::to_json(profile_).size());
        EXPECT_EQ(sum(*profile_.samples).samples, set_.totals.size() + 499 * sizes.size());
    }
    EXPECT_LT(sizes[1], sizes[0] * 11 / 10);
    EXPECT_LT(sizes[1], 300'000U);

    const profile::Samples read = *profile::parse_profile(profile::to_json(profile_), "p").samples;
    const auto heavy = std::ranges::find(read.rows, 500U, [](const auto& row) { return row.weight.samples; });
    int depth = 0;
    for (std::uint32_t at = heavy->stack; at != 0; at = read.stacks[at - 1].caller) ++depth;
    EXPECT_EQ(depth, 5);
}

TEST_F(MadeSamples, SystemTimeIsNoMoreThanTheKernelAllows) {
    set_.places.push_back({.location = {}, .label = profile::label::system});
    set_.stacks.push_back({0, 0});
    set_.totals.push_back({{.stack = 1}, {1000, 10}});
    profile_.usage.emplace().system_s = 9.5;
    EXPECT_EQ(sum(built()).seconds, 10);
    profile_.usage->system_s = 1;
    EXPECT_DOUBLE_EQ(sum(built()).seconds, 1.21);
    EXPECT_EQ(sum(built()).samples, 121U);
}

TEST_F(MadeSamples, AScribbledContextOrConstructIsNone) {
    add_random_stacks(1);
    set_.totals[0].first = {.context = 999, .construct = 999, .stack = 5, .serial = true};
    set_.members.push_back({{999, 0, 0}, {1, 1}});
    const profile::Samples samples = built();
    EXPECT_EQ(samples.rows.at(0).context, std::nullopt);
    EXPECT_EQ(samples.rows.at(0).gap, 0U);
    EXPECT_TRUE(samples.members.empty());
}

}  // namespace
}  // namespace likwid_auto::collector
