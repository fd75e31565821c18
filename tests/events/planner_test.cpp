// From requests to plans, on fake machines.
#include <random>

#include "config/machine/machine.h"
#include "tests/events/fake_machine.h"
#include "tools/run/inspect/check.h"

namespace likwid_auto::config {
namespace {

using core::Source;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(FakeMachine, TheDefaultHasCyclesAndInstructionsOnlyWhereTheyOpen) {
    plan({});
    EXPECT_EQ(planned.groups[0].name, "OS");
    EXPECT_EQ(planned.plan->groups[0].event_count, 3U);
    EXPECT_THAT((std::vector{event(0).source, event(1).source, event(2).source}),
                ElementsAre(Source::task_clock, Source::page_faults, Source::context_switches));
    EXPECT_FALSE(planned.plan->groups[0].uses_pmu);
    EXPECT_THAT(planned.warnings, ElementsAre());
    EXPECT_THAT(planned.notes, ElementsAre(HasSubstr("no hardware counters")));

    add_xeon_pmus();
    plan({});
    EXPECT_EQ(planned.plan->groups[0].event_count, 5U);
    EXPECT_TRUE(planned.plan->groups[0].uses_pmu);
    EXPECT_EQ(event(4).encodings[0].config, PERF_COUNT_HW_INSTRUCTIONS);
    EXPECT_TRUE(event(4).encodings[0].user_read);
}

TEST_F(FakeMachine, ADenialGivesOneMessageWithItsTrueCause) {
    const std::tuple<int, int, const char*> cases[] = {{EACCES, 3, "sysctl kernel.perf_event_paranoid=2"},
                                                       {EACCES, 2, "seccomp"},
                                                       {EPERM, 3, "seccomp"},
                                                       {ENOENT, 2, "does not provide perf_event_open"},
                                                       {ENOSYS, 2, "does not provide perf_event_open"}};
    for (const auto& [error, level, cause] : cases) {
        denial = error;
        set_paranoid(level);
        plan({"OS", "FLOPS_DP", "cycles,nonsense"});
        EXPECT_FALSE(planned.plan->perf_available);
        EXPECT_THAT(planned.warnings, ElementsAre(HasSubstr(cause)));
        EXPECT_THAT(planned.problems, ElementsAre());
        EXPECT_EQ(event(0).source, Source::unavailable);
        EXPECT_THAT(reason(0), HasSubstr(cause));
    }
}

TEST_F(FakeMachine, BadEventsKeepTheirColumnsAndTheOthersCount) {
    add_xeon_pmus();
    plan(
        {"cycles,instructons,bus-cycles,cpu-migrations,cpu/evnt=1/,cpu/umask=0x100/"
         ",r1:PMC9:EDGDETECT,cycles:PMC8:INVERT"});
    EXPECT_EQ(event(0).source, Source::thread_counter);
    const char* causes[] = {"nearest valid name is 'instructions'",
                            "not supported by this CPU",
                            "perf_event_paranoid=1",
                            "the nearest is 'event'",
                            "too large",
                            "nearest is EDGEDETECT",
                            "does not apply"};
    for (std::size_t i = 0; i < std::size(causes); ++i) {
        EXPECT_EQ(event(i + 1).source, Source::unavailable);
        EXPECT_THAT(reason(i + 1), HasSubstr(causes[i]));
        EXPECT_THAT(planned.warnings, Contains(HasSubstr(causes[i])));
    }
    EXPECT_THAT(planned.problems, ElementsAre());
}

TEST_F(FakeMachine, AnUnknownGroupIsAProblemAndLeavesTheDefault) {
    plan({"FLOPS_PD"});
    EXPECT_THAT(planned.problems, ElementsAre(HasSubstr("LIKWID_EVENTS: unknown group")));
    EXPECT_EQ(planned.groups[0].name, "OS");
    plan(std::vector<std::string>(17, "OS"));
    EXPECT_THAT(planned.problems, ElementsAre(HasSubstr("at most 16 groups")));
}

TEST_F(FakeMachine, StrictStopsOnWhatWasAskedForAndCannotBeCounted) {
    settings.strict = true;
    plan({});
    EXPECT_THAT(planned.problems, ElementsAre());
    plan({"FLOPS_DP"});
    EXPECT_THAT(planned.problems, ElementsAre(HasSubstr("no hardware counters")));
    plan({"page-faults,page-fualts"});
    EXPECT_THAT(planned.problems, ElementsAre(HasSubstr("'page-faults'")));
    add_xeon_pmus();
    plan({"FLOPS_DP", "CLOCK"});
    EXPECT_THAT(planned.problems, ElementsAre()) << "CLOCK's energy is only an extra";
}

TEST_F(FakeMachine, AShippedGroupWithoutEventsHereStillRuns) {
    architecture = "generic";
    add_pmu("cpu", 4);
    plan({"FLOPS_DP"});
    EXPECT_THAT(planned.problems, ElementsAre());
    EXPECT_THAT(planned.warnings, ElementsAre(HasSubstr("no events for this CPU")));
    EXPECT_EQ(event(0).source, Source::thread_counter);
}

TEST_F(FakeMachine, EncodesFieldsModifiersAndOptions) {
    add_xeon_pmus();
    set_paranoid(1);
    plan(
        {"cpu/event=0x1c0,umask=2,inv/,mem-loads,r1a2:k,GENERIC_EVENT:PMC7:config=c0:UMASK=0x1:THRESHOLD=10:KERNEL,"
         "cpu-migrations,page-faults:uk,LLC-load-misses"});
    EXPECT_EQ(event(0).encodings[0].config, 0x1008002c0U);
    EXPECT_EQ(event(1).encodings[0].config, 0x1cdU);
    EXPECT_EQ(event(1).encodings[0].config1, 3U);
    EXPECT_TRUE(event(2).encodings[0].exclude_user);
    EXPECT_EQ(event(3).encodings[0].config, 0x100001c0U);
    for (const std::size_t column : {2U, 3U, 4U, 5U}) {
        EXPECT_EQ(event(column).source, Source::thread_counter);
        EXPECT_FALSE(event(column).encodings[0].exclude_kernel);
    }
    EXPECT_EQ(event(6).encodings[0].config, 0x10002U);
    EXPECT_NE(event(4).batch, event(0).batch) << "a software event must not wait for hardware registers";
}

TEST_F(FakeMachine, EachBatchFitsThePmu) {
    add_xeon_pmus();
    registers = 3;
    plan({"r1,r2,r3,r4,r5,r6,r7"});
    std::vector<int> batches(7);
    for (std::size_t column = 0; column < batches.size(); ++column) batches[column] = event(column).batch;
    EXPECT_THAT(batches, ElementsAre(0, 0, 0, 1, 1, 1, 2));
    EXPECT_THAT(planned.notes, ElementsAre(HasSubstr("estimates")));
}

TEST_F(FakeMachine, SocketEventsCoverEachChannelOfEachUsedSocketOnce) {
    add_xeon_pmus();
    set_paranoid(0);
    plan({"OS", "CAS_COUNT_RD:MBOX0"});
    EXPECT_THAT(socket_counters(),
                ElementsAre("1.0 S0 cpu0 20 0xcf05", "1.0 S1 cpu4 20 0xcf05", "1.0 S0 cpu0 22 0xcf05",
                            "1.0 S1 cpu4 22 0xcf05", "1.0 S0 cpu0 30 0xcf05", "1.0 S1 cpu4 30 0xcf05"));
    plan({"MEM"}, {5, 6});
    EXPECT_THAT(socket_counters(), testing::AllOf(testing::SizeIs(6), testing::Each(HasSubstr(" S1 cpu4 "))));
    EXPECT_TRUE(planned.groups[0].events.back().socket_wide);
    EXPECT_FALSE(planned.groups[0].events[0].socket_wide);

    plan({"CAS_COUNT_WR:MBOX2C1,CAS_COUNT_WR:MBOX3C1"}, {1});
    EXPECT_THAT(socket_counters(), ElementsAre("0.0 S0 cpu0 30 0xf005"));
    EXPECT_EQ(event(1).source, Source::zero);
}

TEST_F(FakeMachine, EnergyIsInJoulesAndAMissingDomainIsNotZero) {
    add_xeon_pmus();
    set_paranoid(0);
    plan({"ENERGY"}, {0});
    EXPECT_THAT(socket_counters(), ElementsAre("0.5 S0 cpu0 50 0x2"));
    EXPECT_EQ(planned.plan->socket_counters[0].scale, 1.0 / 4294967296);
    EXPECT_EQ(event(column_of("PWR_DRAM_ENERGY")).source, Source::unavailable);
    EXPECT_THAT(reason(column_of("PWR_DRAM_ENERGY")), HasSubstr("energy-ram"));
    plan({"energy-pkg,power/energy-pkg/"}, {7});
    EXPECT_THAT(socket_counters(), ElementsAre("0.0 S1 cpu4 50 0x2", "0.1 S1 cpu4 50 0x2"));
}

TEST_F(FakeMachine, SocketEventsWithoutPermissionNameTheRemedy) {
    add_xeon_pmus();
    plan({"MEM_DP"});
    EXPECT_THAT(socket_counters(), ElementsAre());
    EXPECT_THAT(planned.warnings, ElementsAre(HasSubstr("sysctl kernel.perf_event_paranoid=0")));
    EXPECT_EQ(event(column_of("FP_ARITH_INST_RETIRED_SCALAR_DOUBLE")).source, Source::thread_counter);
    EXPECT_THAT(run::check_capabilities(host()),
                testing::IsSupersetOf({ElementsAre("Hardware counters", "yes", HasSubstr("cpu")),
                                       ElementsAre("Memory traffic", "no", HasSubstr("paranoid=0"))}));
    EXPECT_THAT(run::check_groups(host()), Contains(ElementsAre("MEM", "partly", HasSubstr("paranoid=0"))));
}

TEST_F(FakeMachine, AHybridCpuCountsOnBothKindsOfCore) {
    architecture = "generic";
    add_pmu("cpu_atom", 10, {{"cpus", "4-7"}});
    add_pmu("cpu_core", 4, {{"cpus", "0-3"}});
    plan({"instructions,r1a2,cpu/event=0xc4/,cpu_atom/event=0xc5/"});
    const auto encodings = [this](std::size_t column) {
        std::string text;
        const Column counter = event(column);
        for (const auto& encoding : std::span(counter.encodings).first(counter.encoding_count)) {
            text += fmt::format("{}:{:#x} ", encoding.type, encoding.config);
        }
        return text;
    };
    EXPECT_EQ(encodings(0), "0:0xa00000001 0:0x400000001 ");
    EXPECT_EQ(encodings(1), "10:0x1a2 4:0x1a2 ");
    EXPECT_EQ(encodings(2), "10:0xc4 4:0xc4 ");
    EXPECT_EQ(encodings(3), "10:0xc5 ");
    EXPECT_EQ(event(0).batch, event(2).batch);
    EXPECT_NE(event(0).batch, event(3).batch);
    EXPECT_THAT(planned.notes, ElementsAre(HasSubstr("only on cpu_atom cores")));
}

TEST_F(FakeMachine, ArmFallsBackToReadAndNeverShowsAnAbsentEventAsZero) {
    architecture = "arm8_n1";
    add_pmu("armv8_pmuv3_0", 8, {{"cpus", "0-7"}, {"events/inst_retired", "event=0x0008"}});
    refuses_user_reads = true;
    plan({"INST_RETIRED,L2D_CACHE"});
    EXPECT_EQ(event(0).source, Source::thread_counter);
    EXPECT_FALSE(event(0).encodings[0].user_read);
    EXPECT_THAT(reason(1), HasSubstr("does not implement"));
}

TEST_F(FakeMachine, AGroupThatForbidsSmtIsRefusedWithIt) {
    const std::string file = root.write("G.txt", "REQUIRE_NOHT\nEVENTSET\nPMC0 faults\n");
    plan({file});
    EXPECT_THAT(planned.problems, ElementsAre());
    root.write("sys/devices/system/cpu/smt/active", "1\n");
    plan({file});
    EXPECT_THAT(planned.problems, ElementsAre(HasSubstr("SMT is on")));
}

TEST_F(FakeMachine, PropertyAnyEventStringGivesAConsistentPlan) {
    architecture = "generic";
    add_xeon_pmus();
    set_paranoid(0);
    const char* pieces[] = {"cycles", "r1a",      "cpu/",     "/", "event=1", "uncore_imc/", ",",  ",",   ":", ":k",
                            ":PMC0",  ":MBOX1C0", ":UMASK=f", "=", " ",       "faults",      "..", "\xff"};
    std::mt19937 random(5);
    for (int round = 0; round < 400; ++round) {
        std::string text;
        for (auto length = 1 + random() % 6; length > 0; --length) text += pieces[random() % std::size(pieces)];
        plan({text});
        ASSERT_EQ(planned.plan->groups[0].event_count, planned.groups.at(0).events.size()) << text;
        for (std::size_t column = 0; column < planned.groups[0].events.size(); ++column) {
            EXPECT_EQ(event(column).source == Source::unavailable, !reason(column).empty()) << text;
            EXPECT_EQ(event(column).source == Source::thread_counter, event(column).encoding_count > 0) << text;
        }
    }
}

TEST(Architectures, AreKnownByModel) {
    const std::pair<CpuIdentity, const char*> cases[] = {{{"GenuineIntel", 6, 0x55, 4}, "skylakeX"},
                                                         {{"GenuineIntel", 6, 0x55, 7}, "CLX"},
                                                         {{"GenuineIntel", 6, 0x8f}, "SPR"},
                                                         {{"GenuineIntel", 6, 0x97}, "ADL"},
                                                         {{"GenuineIntel", 6, 0xad}, "GNR"},
                                                         {{"GenuineIntel", 6, 0x2a}, "generic"},
                                                         {{"arm", 0x41, 0xd49, 2}, "arm8_n2_early"},
                                                         {{"arm", 0x41, 0xd49, 3}, "arm8_n2"},
                                                         {{"arm", 0x46, 1}, "arm64fx"},
                                                         {{"AuthenticAMD", 0x17, 0x31}, "zen2"},
                                                         {{"AuthenticAMD", 0x19, 0x01}, "zen3"},
                                                         {{"AuthenticAMD", 0x19, 0x11}, "zen4"},
                                                         {{"AuthenticAMD", 0x1a, 0x02}, "zen5"},
                                                         {{"AuthenticAMD", 0x1b, 0x02}, "generic"},
                                                         {{"arm", 0x41, 0xd4f}, "nvidia_grace"}};
    for (const auto& [identity, name] : cases) EXPECT_EQ(architecture_of(identity).name, name);
    EXPECT_TRUE(architecture_of({"arm", 0xc0, 0xac3}).in_family("arm"));
    EXPECT_EQ(find_architecture("Neoverse_V2").name, "nvidia_grace");
}

#if defined(__x86_64__)
TEST(Architectures, ThisOneIsWhatTheKernelSays) {
    const auto field = [](const char* key) { return labelled_value("/proc/cpuinfo", key); };
    const CpuIdentity identity{field("vendor_id"), std::stol(field("cpu family")), std::stol(field("model")),
                               std::stol(field("stepping"))};
    EXPECT_EQ(detect_architecture().name, architecture_of(identity).name);
}
#endif

}  // namespace
}  // namespace likwid_auto::config
