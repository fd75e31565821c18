// Real nodes, with sysfs laid out as their kernel drivers do it.
#include <list>

#include "tests/events/fake_machine.h"
#include "tools/collector/service/socket_claims.h"

namespace likwid_auto::config {
namespace {

using core::Source;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Servers : public FakeMachine {
protected:
    Servers() { set_paranoid(0); }

    /// The first of these PMUs has the type `first_type`, and so on.
    void add_pmus(const std::string& name, int first_type, int count, const std::string& cpus = "0,4") {
        for (int i = 0; i < count; ++i) add_pmu(fmt::format("{}_{}", name, i), first_type + i, {{"cpumask", cpus}});
    }

    /// How often each PMU is opened for this code.
    std::map<std::uint32_t, int> opened_with(std::uint64_t config) const {
        std::map<std::uint32_t, int> times;
        for (const core::SocketCounter& counter : planned.plan->sockets()) {
            if (counter.encoding.config == config) ++times[counter.encoding.type];
        }
        return times;
    }
};

TEST_F(Servers, AmdNumbersItsMemoryControllersThroughBothSockets) {
    architecture = "zen4";
    for (int i = 0; i < 24; ++i) add_pmu(fmt::format("amd_umc_{}", i), 100 + i, {{"cpumask", i < 12 ? "0" : "4"}});
    plan({"CAS_CMD_RD:UMC0C0,CAS_CMD_RD:UMC11C0"});
    EXPECT_THAT(socket_counters(), ElementsAre("0.0 S0 cpu0 100 0x10a", "0.0 S1 cpu4 112 0x10a",
                                               "0.1 S0 cpu0 111 0x10a", "0.1 S1 cpu4 123 0x10a"));
    plan({"CAS_CMD_RD:UMC3C0"}, {6});
    EXPECT_THAT(socket_counters(), ElementsAre("0.0 S1 cpu4 115 0x10a"));
    for (const Columns columns : {Columns::own, Columns::likwid}) {
        settings.columns = columns;
        plan({"MEM"});
        EXPECT_THAT(opened_with(0x10a),
                    testing::AllOf(testing::SizeIs(24), testing::Each(testing::Pair(testing::_, 1))));
    }
}

TEST_F(Servers, IceLakesEightChannelsCoverItsTwelveBoxes) {
    architecture = "ICX";
    add_pmus("uncore_imc", 100, 12);
    plan({"CAS_COUNT_RD:MBOX2C0,CAS_COUNT_RD:MBOX7C0"}, {0});
    EXPECT_THAT(socket_counters(),
                ElementsAre("0.0 S0 cpu0 103 0xf04", "0.1 S0 cpu0 110 0xf04", "0.1 S0 cpu0 111 0xf04"));
    settings.columns = Columns::likwid;
    plan({"MEM"});
    EXPECT_THAT(opened_with(0xf04), testing::AllOf(testing::SizeIs(12), testing::Each(testing::Pair(testing::_, 2))));
}

TEST_F(Servers, HighBandwidthMemoryIsNotTheDdr) {
    add_pmus("uncore_imc", 100, 8);
    plan({"CAS_COUNT_RD:HBM1C0"}, {0});
    EXPECT_THAT(socket_counters(), ElementsAre());
    EXPECT_THAT(reason(0), HasSubstr("Xeon Max"));
    add_pmus("uncore_hbm", 200, 32);
    plan({"CAS_COUNT_RD:HBM1C0,CAS_COUNT_RD:MBOX1C0,CAS_COUNT_RD:CBOX1C0"}, {0});
    EXPECT_THAT(socket_counters(), ElementsAre("0.0 S0 cpu0 201 0xcf05", "0.1 S0 cpu0 101 0xcf05"));
    EXPECT_THAT(reason(2), HasSubstr("no event of the unit"));
}

TEST_F(Servers, GraniteRapidsCountsBothHalvesOfAChannel) {
    architecture = "GNR";
    add_pmus("uncore_imc", 100, 12);
    plan({"MEM"}, {0});
    for (const std::uint64_t config : {0xcf05U, 0xf005U, 0xcf06U, 0xf006U}) EXPECT_EQ(opened_with(config).size(), 12U);
}

TEST_F(Servers, TopDownMetricsFollowTheSlotsInABatchOfTheirOwn) {
    add_pmu("cpu", 4, {{"events/slots", "event=0x00,umask=0x4"}, {"events/topdown-retiring", "event=0x00,umask=0x80"}});
    for (const char* events : {"cycles,slots,topdown-retiring", "cycles,TOPDOWN_SLOTS:FIXC3,RETIRING:TMA0"}) {
        plan({events});
        EXPECT_EQ(event(2).source, Source::thread_counter) << reason(2);
        EXPECT_EQ(event(2).batch, event(1).batch);
        EXPECT_NE(event(2).batch, event(0).batch);
        EXPECT_FALSE(event(1).encodings[0].user_read || event(2).encodings[0].user_read);
    }
    plan({"topdown-retiring"});
    EXPECT_THAT(reason(0), HasSubstr("slots,topdown-retiring"));
}

TEST_F(Servers, AnEventHasTheScaleAndUnitThatSysfsGivesIt) {
    add_pmu("cpu", 4, {{"events/topdown-total-slots", "event=0x3c"}, {"events/topdown-total-slots.scale", "4"}});
    add_pmu("uncore_imc_0", 100,
            {{"cpumask", "0,4"},
             {"events/cas_count_read", "event=0x05,umask=0xcf"},
             {"events/cas_count_read.scale", "6.103515625e-5"},
             {"events/cas_count_read.unit", "MiB"}});
    plan({"topdown-total-slots,uncore_imc/cas_count_read/"});
    EXPECT_EQ(event(0).scale, 4);
    EXPECT_EQ(planned.plan->socket_counters[0].scale, 64.0 / (1 << 20));
    EXPECT_EQ(planned.groups[0].events[1].unit, "MiB");
}

TEST_F(Servers, ARemedyIsTheOneThatTheKernelAsksFor) {
    add_pmu("cpu", 4);
    set_paranoid(1);
    plan({"GENERIC_EVENT:PMC0:CONFIG=0x3c:ANYTHREAD"});
    EXPECT_THAT(reason(0), testing::AllOf(HasSubstr("ANYTHREAD"), HasSubstr("paranoid=0"), HasSubstr("CAP_PERFMON")));
    denial = EACCES;
    set_paranoid(4);
    plan({"OS"});
    EXPECT_THAT(reason(0), testing::AllOf(HasSubstr("CAP_SYS_ADMIN"), testing::Not(HasSubstr("CAP_PERFMON"))));
}

TEST_F(Servers, LargePackageIdsStayApart) {
    architecture = "nvidia_grace";
    root.write("sys/devices/system/cpu/cpu0/topology/physical_package_id", "268435456\n");
    root.write("sys/devices/system/cpu/cpu4/topology/physical_package_id", "285212672\n");
    add_pmu("nvidia_scf_pmu_0", 100, {{"cpumask", "0"}});
    add_pmu("nvidia_scf_pmu_1", 101, {{"cpumask", "4"}});
    plan({"CMEM_RD_DATA:SCF0"});
    EXPECT_THAT(socket_counters(), ElementsAre("0.0 S268435456 cpu0 100 0x1a5", "0.0 S285212672 cpu4 101 0x1a5"));
}

TEST_F(Servers, LargePagesAreNotTakenFromTheProgramsLockedMemory) {
    architecture = "nvidia_grace";
    add_pmu("armv8_pmuv3_0", 8, {{"cpus", "0-7"}});
    root.write("proc/sys/kernel/perf_user_access", "1\n");
    root.write("proc/sys/kernel/perf_event_mlock_kb", "576\n");
    plan({"r70,r71,r74,r75"});
    EXPECT_TRUE(event(3).encodings[0].user_read);
    page_bytes = 65536;
    plan({"r70,r71", "r74,r75"});
    EXPECT_TRUE(event(1).encodings[0].user_read);
    EXPECT_FALSE(planned.plan->groups[1].thread_counters[0].encodings[0].user_read);
    EXPECT_THAT(planned.notes, ElementsAre(HasSubstr("perf_event_mlock_kb")));
}

TEST_F(Servers, AHybridCpuCountsItsFlopsOnlyOnPCores) {
    architecture = "ADL";
    add_pmu("cpu_core", 4, {{"cpus", "0-3"}});
    add_pmu("cpu_atom", 10, {{"cpus", "4-7"}});
    plan({"FLOPS_DP"});
    EXPECT_EQ(event(0).encoding_count, 2);
    const Column flops = event(column_of("FP_ARITH_INST_RETIRED_SCALAR_DOUBLE"));
    EXPECT_EQ(flops.encoding_count, 1);
    EXPECT_EQ(flops.encodings[0].type, 4U);
    EXPECT_THAT(planned.notes, Contains(HasSubstr("only on cpu_core")));
}

TEST_F(Servers, AGroupMayHaveHundredsOfSocketEvents) {
    add_pmus("uncore_cha", 100, 60);
    std::string file = "EVENTSET\n";
    for (int i = 0; i < 240; ++i) file += fmt::format("CBOX{}C{} uncore_cha/event={}/\n", i / 4, i % 4, i % 4);
    plan({root.write("WIDE.txt", file)});
    EXPECT_THAT(planned.warnings, ElementsAre());
    EXPECT_EQ(socket_counters().size(), 480U);
    EXPECT_EQ(socket_counters().back(), "0.239 S1 cpu4 159 0x3");
}

TEST_F(Servers, WithARankOnEachCoreOneCountsForEachSocket) {
    add_xeon_pmus();
    std::list<collector::SocketClaims> claims;
    const auto counts = [&](const char* group, int rank, std::uint64_t job) {
        settings.rank = rank;
        plan({group}, {rank % 8});
        claims.emplace_back(root.path()).settle(planned, job);
        return !planned.plan->sockets().front().left_to_other_rank;
    };
    std::vector<int> counting;
    for (int rank = 0; rank < 64; ++rank) {
        if (counts("MEM", rank, 1)) counting.push_back(rank);
    }
    EXPECT_THAT(counting, ElementsAre(0, 4));
    EXPECT_THAT(planned.notes, Contains(HasSubstr("Rank 4 counted")));
    EXPECT_TRUE(counts("MEM", 4, 1)) << "a rank's script and its program are the same rank";
    EXPECT_TRUE(counts("MEM", 5, 2)) << "another job has results of its own";
    EXPECT_TRUE(counts("CAS_COUNT_RD:MBOX0C0", 5, 1)) << "nobody else counts this";
    EXPECT_TRUE(counts("ENERGY", 5, 1) && counts("ENERGY", 6, 1)) << "energy takes no register";
    claims.clear();
    EXPECT_TRUE(counts("MEM", 5, 1));
}

}  // namespace
}  // namespace likwid_auto::config
