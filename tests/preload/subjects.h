// What the tests of the preloaded library share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/durations.h"
#include "tests/support/profiled.h"

namespace likwid_auto::test {

using Calls = std::map<std::string, std::uint64_t>;

inline std::string subject(const std::string& name) { return built("tests/programs/" + name); }

/// The parameter names a compiler, and with it a runtime: gcc, clang, or gcc_libomp for GCC's code on LLVM's.
class OnRuntime : public testing::TestWithParam<std::string> {
protected:
    [[nodiscard]] static std::string program(const std::string& name) { return subject(name + "_" + GetParam()); }
};

inline std::string runtime_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

/// Waiting threads sleep, since the tests' teams have more threads than a small machine has CPUs.
inline Environment passive(Environment environment = {}) {
    environment.emplace("OMP_WAIT_POLICY", "passive");
    return environment;
}

/// Runs a program with and without the preload, expects the same of both, and returns what was measured.
inline Results measure(const Arguments& arguments, const Environment& environment = {}) {
    const Outcome plain = run(arguments, passive(environment));
    const Profiled profiled(arguments, passive(environment));
    EXPECT_EQ(plain.status, 0) << plain.err;
    EXPECT_EQ(profiled.outcome.status, 0) << profiled.outcome.err;
    EXPECT_EQ(profiled.outcome.out, plain.out);
    return profiled.results();
}

template <typename Field>
auto of_threads(const RegionResult& region, Field ThreadResult::*field) {
    std::vector<Field> values;
    values.reserve(region.threads.size());
    for (const ThreadResult& thread : region.threads) values.push_back(thread.*field);
    return values;
}

/// Allows a few more page faults, since a thread's first call also faults on its stack and on code that is new.
inline auto faults_near(double expected) {
    return testing::Contains(testing::Pair(
        "page-faults", testing::Optional(testing::AllOf(testing::Ge(expected), testing::Le(expected + 8)))));
}

#define SKIP_WITHOUT_PERF_EVENT() \
    if (!perf_event_works()) GTEST_SKIP() << "perf_event_open is not permitted here"

}  // namespace likwid_auto::test
