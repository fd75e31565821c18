// The shipped groups and event tables, for every architecture.
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <set>

#include "config/events/libpfm.h"
#include "config/events/resolver.h"
#include "config/groups/groups.h"
#include "config/machine/shipped_data.h"
#include "profile/formula.h"
#include "support/text.h"
#include "tests/support/command.h"

namespace likwid_auto::config {
namespace {

using Values = std::map<std::string, double>;

const std::vector<std::string> covered_architectures = {"zen2", "zen3", "zen4",    "zen5",    "skylakeX",    "CLX",
                                                        "ICX",  "SPR",  "arm8_n1", "arm8_v1", "nvidia_grace"};

/// With no PMUs, even where it is this machine's architecture.
Host described_host(const std::string& name) { return {find_architecture(name), {}, {}}; }

GroupDefinition shipped_group(const std::string& name, const std::string& architecture) {
    return load_group((data_directory() / "groups" / (name + ".yaml")).string(), find_architecture(architecture));
}

std::vector<std::string> shipped_names() {
    std::vector<std::string> names;
    for (const auto& file : names_in(test::source("config/data/groups"))) {
        names.push_back(std::filesystem::path(file).stem());
    }
    return names;
}

/// Over 2 s at 2 GHz. An event that `counts` leaves out counts `otherwise`.
Values metrics_from(const profile::Group& group, const Values& counts, std::optional<double> otherwise) {
    std::vector<profile::Count> events;
    events.reserve(group.events.size());
    for (const auto& event : group.events) {
        events.push_back({counts.contains(event.name) ? counts.at(event.name) : otherwise});
    }
    profile::Machine machine;
    machine.clock_hz = 2e9;
    const auto results = profile::GroupFormulas(group).evaluate(events, 2, machine);
    Values metrics;
    for (std::size_t i = 0; i < results.size(); ++i) metrics[group.metrics[i].name] = results[i].value.value_or(NAN);
    return metrics;
}

std::uint64_t config_of(EventResolver& resolver, const std::string& name) {
    const auto resolved = resolver.resolve({name, "PMC0", false, ""});
    if (resolved.parts.empty()) ADD_FAILURE() << name << ": " << resolved.unavailable;
    return resolved.parts.empty() ? 0 : resolved.parts.front().encoding.config;
}

TEST(ShippedGroups, AllLoadResolveAndEvaluateOnEveryArchitecture) {
    for (const Architecture& architecture : known_architectures()) {
        EventResolver resolver(described_host(architecture.name));
        for (const auto& name : shipped_names()) {
            SCOPED_TRACE(name + " on " + architecture.name);
            const auto definition = shipped_group(name, architecture.name);
            EXPECT_FALSE(definition.group.description.empty());
            for (const auto& [metric, value] : metrics_from(definition.group, {}, 1000)) {
                EXPECT_TRUE(std::isfinite(value)) << metric;
            }
            const auto has_no_encoding = [&](const auto& event) { return resolver.resolve(event).parts.empty(); };
            EXPECT_EQ(std::ranges::none_of(definition.group.events, has_no_encoding), definition.supported);
        }
    }
}

TEST(ShippedGroups, AreMissingOnlyWhereTheHardwareLacksTheEvents) {
    std::map<std::string, std::string> missing;
    for (const auto& architecture : covered_architectures) {
        for (const auto& name : shipped_names()) {
            if (!shipped_group(name, architecture).supported) missing[architecture] += name + " ";
        }
    }
    const decltype(missing) expected = {{"zen2", "TMA "},
                                        {"zen3", "TMA "},
                                        {"arm8_n1", "ENERGY FLOPS_DP FLOPS_SP MEM MEM_DP MEM_SP TMA "},
                                        {"arm8_v1", "ENERGY MEM MEM_DP MEM_SP "},
                                        {"nvidia_grace", "ENERGY "}};
    EXPECT_EQ(missing, expected);
}

struct KnownCounts {
    const char* group;
    const char* architectures;
    Values counts;
    Values metrics;
};

const std::string fp = "FP_ARITH_INST_RETIRED_";
const char* const xeons = "skylakeX CLX ICX SPR";
const char* const zens = "zen2 zen3 zen4 zen5";
const char* const neoverses = "arm8_n1 arm8_v1 nvidia_grace";

// clang-format off
const KnownCounts known_counts[] = {
    {"CPI", xeons, {{"INSTR_RETIRED_ANY", 400}, {"CPU_CLK_UNHALTED_CORE", 1000}, {"CPU_CLK_UNHALTED_REF", 800}},
     {{"CPI", 2.5}, {"IPC", 0.4}, {"Clock [MHz]", 2500}, {"Runtime unhalted [s]", 5e-7}, {"Runtime (RDTSC) [s]", 2}}},
    {"CLOCK", zens, {{"RETIRED_INSTRUCTIONS", 6e9}, {"CPU_CLOCKS_UNHALTED", 3e9}, {"task-clock", 1e9}},
     {{"CPI", 0.5}, {"Clock [MHz]", 3000}}},
    {"CLOCK", neoverses, {{"INST_RETIRED", 6e9}, {"CPU_CYCLES", 3e9}, {"task-clock", 1e9}},
     {{"CPI", 0.5}, {"Clock [MHz]", 3000}}},
    {"MEM_DP", xeons, {{fp + "SCALAR_DOUBLE", 4e6}, {fp + "128B_PACKED_DOUBLE", 3e6}, {fp + "256B_PACKED_DOUBLE", 2e6},
                       {fp + "512B_PACKED_DOUBLE", 1e6}, {"CAS_COUNT_RD", 3e6}, {"CAS_COUNT_WR", 1e6}},
     {{"DP [MFLOP/s]", 13}, {"AVX DP [MFLOP/s]", 8}, {"AVX512 DP [MFLOP/s]", 4}, {"Packed [MUOPS/s]", 3},
      {"Scalar [MUOPS/s]", 2}, {"Vectorization ratio [%]", 60}, {"Memory read bandwidth [MBytes/s]", 96},
      {"Memory write bandwidth [MBytes/s]", 32}, {"Memory bandwidth [MBytes/s]", 128},
      {"Memory read data volume [GBytes]", 0.192}, {"Memory write data volume [GBytes]", 0.064},
      {"Memory data volume [GBytes]", 0.256}, {"Operational intensity [FLOP/Byte]", 26.0 / 256}}},
    {"FLOPS_SP", xeons, {{fp + "SCALAR_SINGLE", 4e6}, {fp + "128B_PACKED_SINGLE", 3e6},
                         {fp + "256B_PACKED_SINGLE", 2e6}, {fp + "512B_PACKED_SINGLE", 1e6}},
     {{"SP [MFLOP/s]", 24}, {"AVX SP [MFLOP/s]", 16}, {"AVX512 SP [MFLOP/s]", 8}}},
    {"MEM_DP", "zen4 zen5", {{"RETIRED_SSE_AVX_FLOPS_ALL", 64e6}, {"CAS_CMD_RD", 3e6}, {"CAS_CMD_WR", 1e6}},
     {{"DP [MFLOP/s]", 32}, {"Memory read bandwidth [MBytes/s]", 96}, {"Operational intensity [FLOP/Byte]", 0.25}}},
    {"MEM_SP", "zen2 zen3", {{"RETIRED_SSE_AVX_FLOPS_ALL", 64e6}, {"DRAM_CHANNEL_0", 1e6}, {"DRAM_CHANNEL_1", 2e6},
                             {"DRAM_CHANNEL_2", 3e6}, {"DRAM_CHANNEL_3", 4e6}, {"DRAM_CHANNEL_4", 5e6},
                             {"DRAM_CHANNEL_5", 6e6}, {"DRAM_CHANNEL_6", 7e6}, {"DRAM_CHANNEL_7", 8e6}},
     {{"SP [MFLOP/s]", 32}, {"Memory bandwidth [MBytes/s]", 1152}}},
    {"FLOPS_DP", "arm8_v1", {{"FP_SCALE_OPS_SPEC", 4e6}, {"FP_FIXED_OPS_SPEC", 2e6}}, {{"DP [MFLOP/s]", 5}}},
    {"MEM_DP", "nvidia_grace", {{"FP_SCALE_OPS_SPEC", 4e6}, {"FP_FIXED_OPS_SPEC", 2e6}, {"CMEM_RD_DATA", 1e6},
                                {"CMEM_WR_TOTAL_BYTES", 8e6}},
     {{"DP [MFLOP/s]", 3}, {"Memory read bandwidth [MBytes/s]", 16}, {"Memory bandwidth [MBytes/s]", 20}}},
    {"BRANCH", xeons, {{"INSTR_RETIRED_ANY", 1000}, {"BR_INST_RETIRED_ALL_BRANCHES", 200},
                       {"BR_MISP_RETIRED_ALL_BRANCHES", 10}},
     {{"Branch rate", 0.2}, {"Branch misprediction rate", 0.01}, {"Branch misprediction ratio", 0.05},
      {"Instructions per branch", 5}}},
    {"BRANCH", zens, {{"RETIRED_BRANCH_INSTR", 200}, {"RETIRED_MISP_BRANCH_INSTR", 10}},
     {{"Branch misprediction ratio", 0.05}}},
    {"BRANCH", neoverses, {{"BR_RETIRED", 200}, {"BR_MIS_PRED_RETIRED", 10}}, {{"Branch misprediction ratio", 0.05}}},
    {"BRANCH", "generic", {{"branches", 200}, {"branch-misses", 10}}, {{"Branch misprediction ratio", 0.05}}},
    {"DATA", xeons, {{"MEM_INST_RETIRED_ALL_LOADS", 6}, {"MEM_INST_RETIRED_ALL_STORES", 2}},
     {{"Load to store ratio", 3}}},
    {"DATA", zens, {{"LS_DISPATCH_LOADS", 5}, {"LS_DISPATCH_STORES", 1}, {"LS_DISPATCH_LOAD_OP_STORES", 1}},
     {{"Load to store ratio", 3}}},
    {"DATA", neoverses, {{"LD_SPEC", 6}, {"ST_SPEC", 2}}, {{"Load to store ratio", 3}}},
    {"L2", xeons, {{"L1D_REPLACEMENT", 1e6}},
     {{"L2D load bandwidth [MBytes/s]", 32}, {"L2D load data volume [GBytes]", 0.064}}},
    {"L2", zens, {{"REQUESTS_TO_L2_GRP1_DATA_READS", 1e6}}, {{"L2D load bandwidth [MBytes/s]", 32}}},
    {"L2", neoverses, {{"L1D_CACHE_REFILL", 2e6}, {"L1D_CACHE_WB", 1e6}},
     {{"L2D evict bandwidth [MBytes/s]", 32}, {"L2 bandwidth [MBytes/s]", 96}, {"L2 data volume [GBytes]", 0.192}}},
    {"L3", xeons, {{"L2_LINES_IN_ALL", 2e6}, {"L2_TRANS_L2_WB", 1e6}},
     {{"L3 load bandwidth [MBytes/s]", 64}, {"L3 evict bandwidth [MBytes/s]", 32}, {"L3 data volume [GBytes]", 0.192}}},
    {"L3", zens, {{"CORE_TO_L2_CACHE_REQUESTS_MISSES", 1e6}, {"L2_PF_HIT_IN_L3", 2e6}, {"L2_PF_MISS_IN_L3", 4e6}},
     {{"L3 load bandwidth [MBytes/s]", 224}}},
    {"L3", neoverses, {{"L2D_CACHE_REFILL", 2e6}, {"L2D_CACHE_WB", 1e6}},
     {{"L3 load bandwidth [MBytes/s]", 64}, {"L3 bandwidth [MBytes/s]", 96}}},
    {"L2CACHE", "skylakeX CLX SPR", {{"INSTR_RETIRED_ANY", 1000}, {"L2_RQSTS_REFERENCES", 100}, {"L2_RQSTS_MISS", 25}},
     {{"L2 request rate", 0.1}, {"L2 miss rate", 0.025}, {"L2 miss ratio", 0.25}}},
    {"L2CACHE", "ICX", {{"L2_RQSTS_ALL_DEMAND_DATA_RD", 70}, {"L2_RQSTS_ALL_RFO", 20}, {"L2_RQSTS_ALL_CODE_RD", 10},
                        {"L2_RQSTS_ALL_DEMAND_MISS", 25}}, {{"L2 miss ratio", 0.25}}},
    {"L2CACHE", zens, {{"CORE_TO_L2_CACHE_REQUESTS_HITS", 75}, {"CORE_TO_L2_CACHE_REQUESTS_MISSES", 25}},
     {{"L2 miss ratio", 0.25}}},
    {"L2CACHE", neoverses, {{"L2D_CACHE", 100}, {"L2D_CACHE_REFILL", 25}}, {{"L2 miss ratio", 0.25}}},
    {"L3CACHE", xeons, {{"INSTR_RETIRED_ANY", 1000}, {"MEM_LOAD_RETIRED_L3_HIT", 75}, {"MEM_LOAD_RETIRED_L3_MISS", 25}},
     {{"L3 request rate", 0.1}, {"L3 miss rate", 0.025}, {"L3 miss ratio", 0.25}}},
    {"L3CACHE", zens, {{"L3_ACCESS_ALL_TYPES", 100}, {"L3_ACCESS_MISS", 25}}, {{"L3 miss ratio", 0.25}}},
    {"L3CACHE", neoverses, {{"LL_CACHE_RD", 100}, {"LL_CACHE_MISS_RD", 25}}, {{"L3 miss ratio", 0.25}}},
    {"TLB_DATA", xeons, {{"INSTR_RETIRED_ANY", 100}, {"DTLB_LOAD_MISSES_STLB_HIT", 8}, {"DTLB_STORE_MISSES_STLB_HIT", 4},
                         {"DTLB_LOAD_MISSES_WALK_COMPLETED", 2}, {"DTLB_STORE_MISSES_WALK_COMPLETED", 1}},
     {{"L1 DTLB misses", 15}, {"L2 DTLB miss rate", 0.03}, {"L1 DTLB load misses", 10},
      {"L1 DTLB store miss rate", 0.05}}},
    {"TLB_DATA", zens, {{"L1_DTLB_MISS_ALL", 15}, {"L1_DTLB_MISS_ANY_L2_MISS", 3}},
     {{"L1 DTLB misses", 15}, {"L2 DTLB misses", 3}}},
    {"TLB_DATA", neoverses, {{"L1D_TLB_REFILL", 15}, {"DTLB_WALK", 3}}, {{"L1 DTLB misses", 15}, {"L2 DTLB misses", 3}}},
    {"ENERGY", xeons, {{"PWR_PKG_ENERGY", 300}, {"PWR_DRAM_ENERGY", 40}},
     {{"Energy [J]", 300}, {"Power [W]", 150}, {"Power DRAM [W]", 20}}},
    {"ENERGY", zens, {{"RAPL_PKG_ENERGY", 300}}, {{"Energy PKG [J]", 300}, {"Power PKG [W]", 150}}},
};

const Values top_down = {{"Front End [%]", 20}, {"Speculation [%]", 10}, {"Retiring [%]", 40}, {"Back End [%]", 30}};
const Values zen_slots = {{"NO_DISPATCH_PER_SLOT_FRONTEND", 480}, {"NO_DISPATCH_PER_SLOT_BACKEND", 720},
                          {"OPS_DISPATCHED_ALL", 1200}, {"RETIRED_UOPS", 960}};
Values with_cycles(Values counts, double cycles) { return counts["CPU_CLOCKS_UNHALTED"] = cycles, counts; }

const KnownCounts known_slots[] = {
    {"TMA", "skylakeX CLX", {{"CPU_CLK_UNHALTED_CORE", 250}, {"IDQ_UOPS_NOT_DELIVERED_CORE", 200}, {"UOPS_ISSUED_ANY", 460},
                             {"UOPS_RETIRED_RETIRE_SLOTS", 400}, {"INT_MISC_RECOVERY_CYCLES", 10}}, top_down},
    {"TMA", "ICX", {{"TOPDOWN_SLOTS_P", 1000}, {"IDQ_UOPS_NOT_DELIVERED_CORE", 220}, {"INT_MISC_UOP_DROPPING", 20},
                    {"UOPS_RETIRED_SLOTS", 400}, {"TOPDOWN_BACKEND_BOUND_SLOTS", 290}, {"INT_MISC_CLEARS_COUNT", 2}},
     top_down},
    {"TMA", "SPR", {{"TOPDOWN_SLOTS_P", 1000}, {"IDQ_UOPS_NOT_DELIVERED_CORE", 220}, {"INT_MISC_UOP_DROPPING", 20},
                    {"UOPS_RETIRED_SLOTS", 400}, {"TOPDOWN_BACKEND_BOUND_SLOTS", 300}}, top_down},
    {"TMA", "zen4", with_cycles(zen_slots, 400), top_down},
    {"TMA", "zen5", with_cycles(zen_slots, 300), top_down},
    {"TMA", "arm8_v1 nvidia_grace", {{"CPU_CYCLES", 125}, {"STALL_SLOT_FRONTEND", 200}, {"STALL_SLOT_BACKEND", 300},
                                     {"OP_SPEC", 500}, {"OP_RETIRED", 400}}, top_down},
};
// clang-format on

TEST(ShippedGroups, GiveKnownMetricsForKnownCounts) {
    std::vector<KnownCounts> all(std::begin(known_counts), std::end(known_counts));
    all.insert(all.end(), std::begin(known_slots), std::end(known_slots));
    for (const KnownCounts& known : all) {
        for (const auto architecture : words(known.architectures)) {
            const auto group = shipped_group(known.group, std::string(architecture)).group;
            const Values metrics = metrics_from(group, known.counts, std::nullopt);
            for (const auto& [name, value] : known.metrics) {
                EXPECT_NEAR(metrics.at(name), value, 1e-9 * value) << name << " on " << architecture;
            }
        }
    }
}

TEST(EventTables, EveryCodeIsThatOfTheKernelsTables) {
    std::map<std::pair<std::string, std::string>, std::uint64_t> kernel;
    std::set<std::string> architectures;
    const std::string table = test::read_file(test::source("tests/events/kernel_events.txt"));
    for (const auto line : split(table, '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        const auto fields = words(line);
        for (const auto architecture : split(fields.at(3), ',')) {
            kernel[{*architectures.emplace(architecture).first, std::string(fields[0])}] =
                parse_event_number(fields[1]);
        }
    }
    ASSERT_THAT(architectures, testing::IsSupersetOf(covered_architectures));
    for (const auto& architecture : architectures) {
        EventResolver resolver(described_host(architecture));
        for (const Alias& alias : load_aliases(find_architecture(architecture))) {
            // The others take their code from sysfs or from the kernel's own mapping.
            if (!testing::Value(alias.target, testing::MatchesRegex("r[0-9a-f]{2,}|(amd|uncore|nvidia)_.*"))) continue;
            EXPECT_EQ(config_of(resolver, alias.name), (kernel[{architecture, alias.name}]))
                << alias.name << " on " << architecture;
        }
    }
}

#if defined(__x86_64__)  // libpfm4 has only the tables of the machine that it is built for.

void expect_libpfm_agrees(const std::string& architecture, const std::string& ours, const std::string& theirs) {
    const Host host = described_host(architecture);
    EventResolver resolver(host);
    const auto encoding = libpfm_encoding(host, theirs);
    ASSERT_TRUE(encoding) << theirs << " on " << architecture;
    EXPECT_EQ(config_of(resolver, ours), encoding.value_or(core::Encoding{}).config) << ours << " on " << architecture;
}

TEST(EventTables, IntelsCoreCodesAreLibpfms) {
    // libpfm4 4.13 gives these TOPDOWN events the code 0, leaves out the divider's counter mask, and lacks the rest.
    const auto differs =
        testing::MatchesRegex("TOPDOWN_.*_SLOTS on .*|(ARITH_IDIV.*|L2_RQSTS_(REF.*|MISS)|L2_TRANS.*) on SPR");
    for (const auto name : words(xeons)) {
        const std::string architecture(name);
        for (const Alias& alias : load_aliases(find_architecture(architecture))) {
            if (!alias.target.starts_with('r') || alias.kernel_name.empty()) continue;
            if (testing::Value(alias.name + " on " + architecture, differs)) continue;
            expect_libpfm_agrees(architecture, alias.name, alias.kernel_name);
        }
    }
}

TEST(EventTables, AmdsCoreCodesAreLibpfms) {
    const std::string l2 = "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:";
    const std::string walks =
        "L1_DTLB_MISS:TLB_RELOAD_1G_L2_MISS:TLB_RELOAD_2M_L2_MISS:TLB_RELOAD_4K_L2_MISS"
        ":TLB_RELOAD_COALESCED_PAGE_MISS";
    const std::pair<std::string, std::string> everywhere[] = {
        {"RETIRED_INSTRUCTIONS", "RETIRED_INSTRUCTIONS"},
        {"CPU_CLOCKS_UNHALTED", "CYCLES_NOT_IN_HALT"},
        {"RETIRED_BRANCH_INSTR", "RETIRED_BRANCH_INSTRUCTIONS"},
        {"RETIRED_MISP_BRANCH_INSTR", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"},
        {"RETIRED_SSE_AVX_FLOPS_ALL", "RETIRED_SSE_AVX_FLOPS:ANY"},
        {"LS_DISPATCH_LOADS", "LS_DISPATCH:LD_DISPATCH"},
        {"LS_DISPATCH_STORES", "LS_DISPATCH:STORE_DISPATCH"},
        {"LS_DISPATCH_LOAD_OP_STORES", "LS_DISPATCH:LD_ST_DISPATCH"},
        {"L1_DTLB_MISS_ANY_L2_MISS", walks},
        {"REQUESTS_TO_L2_GRP1_DATA_READS", "REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:LS_RD_BLK_C_S"},
        {"CORE_TO_L2_CACHE_REQUESTS_MISSES", l2 + "LS_RD_BLK_C:IC_FILL_MISS"},
        {"CORE_TO_L2_CACHE_REQUESTS_HITS",
         l2 + "LS_RD_BLK_C_S:LS_RD_BLK_L_HIT_X:LS_RD_BLK_L_HIT_S:LS_RD_BLK_X:IC_FILL_HIT_X:IC_FILL_HIT_S"},
    };
    for (const char* architecture : {"zen2", "zen3", "zen4"}) {
        for (const auto& [ours, theirs] : everywhere) expect_libpfm_agrees(architecture, ours, theirs);
    }
    expect_libpfm_agrees("zen3", "L2_PF_HIT_IN_L3", "L2_PREFETCH_HIT_L3:L2_HW_PREFETCHER:L1_HW_PREFETCHER");
    expect_libpfm_agrees("zen3", "L2_PF_MISS_IN_L3", "L2_PREFETCH_MISS_L3:L2_HW_PREFETCHER:L1_HW_PREFETCHER");
    expect_libpfm_agrees("zen4", "RETIRED_UOPS", "RETIRED_OPS");
    expect_libpfm_agrees("zen4", "OPS_DISPATCHED_ALL",
                         "OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER");
    expect_libpfm_agrees("zen4", "NO_DISPATCH_PER_SLOT_FRONTEND", "DISPATCH_STALLS_1:FE_NO_OPS");
    expect_libpfm_agrees("zen4", "NO_DISPATCH_PER_SLOT_BACKEND", "DISPATCH_STALLS_1:BE_STALLS");
}

TEST(EventTables, LibpfmSuppliesTheOtherNames) {
    EventResolver resolver(described_host("ICX"));
    for (const char* name : {"CYCLE_ACTIVITY_STALLS_TOTAL", "CYCLE_ACTIVITY:STALLS_TOTAL",
                             "cycle_activity.stalls_total", "icx::CYCLE_ACTIVITY:STALLS_TOTAL:u"}) {
        EXPECT_EQ(config_of(resolver, name), 0x40004a3U) << name;
    }
    EXPECT_TRUE(resolver.resolve({"CYCLE_ACTIVITY_STALLS_TOTAL", "CBOX0C0", false, ""}).parts.empty());
}

#endif

}  // namespace
}  // namespace likwid_auto::config
