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

/// With no PMUs, even where it is this machine's architecture.
Host described_host(const std::string& name) { return {find_architecture(name), {}, {}}; }

GroupDefinition shipped_group(const std::string& name, const std::string& architecture,
                              Columns columns = Columns::own) {
    Settings settings;
    settings.columns = columns;
    const char* folder = columns == Columns::first_release ? "groups-1" : "groups";
    return load_group((data_directory() / folder / (name + ".yaml")).string(), find_architecture(architecture),
                      settings);
}

/// The fields of each line of one of this folder's tables.
std::vector<std::vector<std::string>> rows_of(const std::string& file, char separator) {
    std::vector<std::vector<std::string>> rows;
    const std::string table = test::read_file(test::source("tests/events/" + file));
    for (const auto line : split(table, '\n')) {
        const auto fields = split(line, separator);
        if (!line.empty() && !line.starts_with('#')) rows.emplace_back(fields.begin(), fields.end());
    }
    return rows;
}

std::vector<std::string> shipped_names() {
    std::vector<std::string> names;
    for (const auto& file : names_in(test::source("config/data/groups"))) {
        if (!file.starts_with('_')) names.push_back(std::filesystem::path(file).stem());
    }
    return names;
}

/// Over 2 s at 2 GHz. An event that `counts` leaves out counts `otherwise`, and the next one more.
Values metrics_from(const profile::Group& group, const Values& counts, std::optional<double> otherwise) {
    std::vector<profile::Count> events;
    events.reserve(group.events.size());
    for (const auto& event : group.events) {
        events.push_back({counts.contains(event.name) ? counts.at(event.name) : otherwise});
        if (otherwise) ++*otherwise;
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
            std::string unresolved;
            for (const profile::Event& event : definition.group.events) {
                if (!event.optional && resolver.resolve(event).parts.empty()) unresolved += event.name + " ";
            }
            EXPECT_EQ(unresolved.empty(), definition.supported) << unresolved;
        }
    }
}

TEST(ShippedGroups, TheMainOnesAreMissingOnlyWhereTheHardwareLacksTheEvents) {
    std::map<std::string, std::string> missing;
    for (const Architecture& architecture : known_architectures()) {
        for (const std::string name : {"FLOPS_DP", "FLOPS_SP", "MEM", "L2", "L3", "TMA"}) {
            if (!shipped_group(name, architecture.name).supported) missing[name] += architecture.name + " ";
        }
    }
    const decltype(missing) expected = {
        {"FLOPS_DP", "haswell haswellEP ADLN knl arm8 arm8_n1 generic "},
        {"FLOPS_SP", "haswell haswellEP ADLN knl arm8 arm8_n1 generic "},
        {"L2", "SRF ADLN knl arm8 generic "},
        {"L3", "knl arm8 arm64fx generic "},
        {"MEM", "knl arm8 arm8_n1 arm8_n2 arm8_n2_early arm8_n3 arm8_v1 arm8_v3 generic "},
        {"TMA", "zen zen2 zen3 knl arm8 arm8_n1 arm64fx generic "}};
    EXPECT_EQ(missing, expected);
}

TEST(ShippedGroups, HaveLikwidsOrderAndCounters) {
    // LIKWID's N1 group MEM counts accesses of L1, and the units of the A64FX's energy events are not published.
    const std::set<std::string> left_out{"MEM on arm8_n1", "ENERGY on arm64fx"};
    for (const auto& row : rows_of("likwid_group_names.tsv", '\t')) {
        for (const auto architecture : split(row.at(1), ',')) {
            const std::string title = fmt::format("{} on {}", row[0], architecture);
            SCOPED_TRACE(title);
            const GroupDefinition ours = shipped_group(row[0], std::string(architecture), Columns::likwid);
            ASSERT_NE(ours.supported, left_out.contains(title));
            if (!ours.supported) continue;
            std::string metrics;
            for (const profile::Metric& metric : ours.group.metrics) metrics += metric.name + "|";
            std::string their_metrics = row.at(3) + "|";
            // That group has this name twice. The second time, it means L2.
            if (title == "TLB on arm8_n1") their_metrics.at(their_metrics.rfind("L1 DTLB refill ratio") + 1) = '2';
            EXPECT_THAT(metrics, testing::StartsWith(their_metrics));

            const auto theirs = words(row.at(2));
            for (std::size_t i = 0; i < ours.group.events.size(); ++i) {
                const profile::Event& event = ours.group.events[i];
                const auto is_it = [&](std::string_view item) { return item.starts_with(event.name + ":"); };
                if (std::ranges::none_of(theirs, is_it)) continue;
                ASSERT_LT(i, theirs.size()) << event.name;
                EXPECT_THAT(std::string(theirs[i]) + ":", testing::StartsWith(event.name + ":" + event.counter + ":"));
            }
        }
    }
}

TEST(ShippedGroups, KeepTheMetricsOfTheFirstRelease) {
    for (const auto architecture :
         words("zen2 zen3 zen4 zen5 skylakeX CLX ICX SPR EMR arm8_n1 arm8_v1 nvidia_grace generic")) {
        for (const std::filesystem::path file : names_in(test::source("config/data/groups-1"))) {
            if (file.extension() != ".yaml") continue;
            const auto then = shipped_group(file.stem(), std::string(architecture), Columns::first_release);
            const Values now = metrics_from(shipped_group(file.stem(), std::string(architecture)).group, {}, 1000);
            for (const profile::Metric& metric : then.group.metrics)
                EXPECT_TRUE(now.contains(metric.name)) << file << " on " << architecture << ": " << metric.name;
        }
    }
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
    {"FLOPS_DP", "zen5", {{"RETIRED_SSE_AVX_FLOPS_ALL_DP_SCALAR", 2e6}, {"RETIRED_SSE_AVX_FLOPS_ALL_DP_PACKED", 8e6}},
     {{"DP [MFLOP/s]", 5}}},
    {"MEM_SP", "zen5", {{"RETIRED_SSE_AVX_FLOPS_ALL_SP_SCALAR", 4e6}, {"RETIRED_SSE_AVX_FLOPS_ALL_SP_PACKED", 60e6},
                        {"CAS_CMD_RD", 3e6}, {"CAS_CMD_WR", 1e6}},
     {{"SP [MFLOP/s]", 32}, {"Operational intensity [FLOP/Byte]", 0.25}}},
    {"FLOPS_DP", "zen", {{"RETIRED_SSE_AVX_FLOPS_DOUBLE_ALL", 8e6}}, {{"DP [MFLOP/s]", 4}}},
    {"FLOPS_DP", "broadwellEP skylake ADL LNL", {{fp + "SCALAR_DOUBLE", 4e6}, {fp + "128B_PACKED_DOUBLE", 3e6},
                                                 {fp + "256B_PACKED_DOUBLE", 2e6}}, {{"DP [MFLOP/s]", 9}}},
    {"MEM_DP", "arm64fx", {{"FP_DP_FIXED_OPS_SPEC", 2e6}, {"FP_DP_SCALE_OPS_SPEC", 4e6}, {"L2D_CACHE_REFILL", 7e6},
                           {"L2D_SWAP_DM", 1e6}, {"L2D_CACHE_MIBMCH_PRF", 2e6}, {"L2D_CACHE_WB", 1e6}},
     {{"DP [MFLOP/s]", 9}, {"Memory read bandwidth [MBytes/s]", 512}, {"Memory bandwidth [MBytes/s]", 640}}},
    {"MEM", "GNR SRF", {{"CAS_COUNT_SCH0_RD", 1e6}, {"CAS_COUNT_SCH1_RD", 2e6}, {"CAS_COUNT_SCH0_WR", 4e6},
                        {"CAS_COUNT_SCH1_WR", 8e6}},
     {{"Memory read bandwidth [MBytes/s]", 96}, {"Memory bandwidth [MBytes/s]", 480}}},
    {"MEM", "skylake TGL ADL", {{"DRAM_READS", 3e6}, {"DRAM_WRITES", 1e6}}, {{"Memory bandwidth [MBytes/s]", 128}}},
    {"L2", "CLX", {{"L1D_REPLACEMENT", 1e6}, {"L1D_M_EVICT", 2e6}, {"ICACHE_64B_IFTAG_MISS", 4e6}},
     {{"L2D evict bandwidth [MBytes/s]", 64}, {"L2 bandwidth [MBytes/s]", 224}}},
    {"L2", zens, {{"REQUESTS_TO_L2_GRP1_ALL_NO_PF", 1e6}}, {{"L2 bandwidth [MBytes/s]", 32}}},
    {"DIVIDE", zens, {{"DIV_OP_COUNT", 10}, {"DIV_BUSY_CYCLES", 140}}, {{"Avg. divide unit usage duration", 14}}},
    {"NUMA", "zen4", {{"ANY_DATA_CACHE_FILLS_LOCAL_ALL", 3e6}, {"ANY_DATA_CACHE_FILLS_REMOTE_ALL", 1e6}},
     {{"Remote bandwidth [MBytes/s]", 32}, {"Total bandwidth [MBytes/s]", 128}}},
    {"TLB", "zen3", {{"DATA_CACHE_ACCESSES", 100}, {"L1_DTLB_MISS_ANY_L2_HIT", 6}, {"L1_DTLB_MISS_ANY_L2_MISS", 2}},
     {{"L1 DTLB miss ratio", 0.08}, {"L2 DTLB miss ratio", 0.25}}},
    {"MEM_DP", "zen4", {{"RETIRED_SSE_AVX_FLOPS_ALL", 64e6}, {"CAS_CMD_RD", 3e6}, {"CAS_CMD_WR", 1e6}},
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
    {"L3", "skylakeX CLX ICX", {{"L2_LINES_IN_ALL", 2e6}, {"L2_TRANS_L2_WB", 1e6}, {"IDI_MISC_WB_UPGRADE", 5e5},
                                {"L2_LINES_OUT_NON_SILENT", 5e5}},
     {{"L3 load bandwidth [MBytes/s]", 64}, {"L3 evict bandwidth [MBytes/s]", 16}, {"L3 data volume [GBytes]", 0.192}}},
    {"L3", "SPR GNR", {{"L2_LINES_IN_ALL", 2e6}, {"L2_LINES_OUT_NON_SILENT", 1e6}},
     {{"L3 load bandwidth [MBytes/s]", 64}, {"L3 evict bandwidth [MBytes/s]", 32}, {"L3 data volume [GBytes]", 0.192}}},
    {"L3", zens, {{"CORE_TO_L2_CACHE_REQUESTS_MISSES", 1e6}, {"L2_PF_HIT_IN_L3", 2e6}, {"L2_PF_MISS_IN_L3", 4e6}},
     {{"L3 load bandwidth [MBytes/s]", 224}}},
    {"L3", neoverses, {{"L2D_CACHE_REFILL", 2e6}, {"L2D_CACHE_WB", 1e6}},
     {{"L3 load bandwidth [MBytes/s]", 64}, {"L3 bandwidth [MBytes/s]", 96}}},
    {"L2CACHE", "skylakeX CLX SPR", {{"INSTR_RETIRED_ANY", 1000}, {"L2_RQSTS_REFERENCES", 100}, {"L2_RQSTS_MISS", 25}},
     {{"L2 request rate", 0.1}, {"L2 miss rate", 0.025}, {"L2 miss ratio", 0.25}}},
    {"L2CACHE", "ICX", {{"L2_RQSTS_ALL_DEMAND_DATA_RD", 70}, {"L2_RQSTS_ALL_RFO", 20}, {"L2_RQSTS_ALL_CODE_RD", 10},
                        {"L2_RQSTS_ALL_DEMAND_MISS", 25}}, {{"L2 miss ratio", 0.25}}},
    {"L2CACHE", zens, {{"REQUESTS_TO_L2_GRP1_ALL_NO_PF", 80}, {"CORE_TO_L2_CACHE_REQUESTS_MISSES", 10},
                       {"L2_PF_HIT_IN_L2", 5}, {"L2_PF_HIT_IN_L3", 7}, {"L2_PF_MISS_IN_L3", 8}},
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
    {"TMA", "haswellEP broadwellEP skylake skylakeX CLX", {{"CPU_CLK_UNHALTED_CORE", 250}, {"IDQ_UOPS_NOT_DELIVERED_CORE", 200}, {"UOPS_ISSUED_ANY", 460},
                             {"UOPS_RETIRED_RETIRE_SLOTS", 400}, {"INT_MISC_RECOVERY_CYCLES", 10}}, top_down},
    {"TMA", "ICX", {{"TOPDOWN_SLOTS_P", 1000}, {"IDQ_UOPS_NOT_DELIVERED_CORE", 220}, {"INT_MISC_UOP_DROPPING", 20},
                    {"UOPS_RETIRED_SLOTS", 400}, {"TOPDOWN_BACKEND_BOUND_SLOTS", 290}, {"INT_MISC_CLEARS_COUNT", 2}},
     top_down},
    {"TMA", "SRF", {{"CPU_CLK_UNHALTED_CORE", 500}, {"TOPDOWN_FE_BOUND_ALL", 600}, {"TOPDOWN_BAD_SPECULATION_ALL", 300},
                    {"TOPDOWN_RETIRING_ALL", 1200}, {"TOPDOWN_BE_BOUND_ALL", 900}}, top_down},
    {"TMA", "arm8_n2", {{"CPU_CYCLES", 200}, {"STALL_SLOT_FRONTEND", 200}, {"STALL_SLOT_BACKEND", 300},
                        {"OP_SPEC", 500}, {"OP_RETIRED", 400}}, top_down},
    {"TMA", "arm8_n2_early", {{"CPU_CYCLES", 200}, {"STALL_SLOT_FRONTEND", 400}, {"STALL_SLOT_BACKEND", 300},
                              {"OP_SPEC", 500}, {"OP_RETIRED", 400}}, top_down},
    {"TMA", "SPR GNR ADL", {{"TOPDOWN_SLOTS_P", 1000}, {"IDQ_UOPS_NOT_DELIVERED_CORE", 220}, {"INT_MISC_UOP_DROPPING", 20},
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

/// After a change of the tables, run scripts/check-event-codes.
TEST(EventTables, EveryCodeWasCheckedAgainstTheKernelsTables) {
    std::set<std::string> checked;
    for (const auto& row : rows_of("kernel_events.txt", ' ')) {
        EXPECT_THAT(row.at(2), testing::Not(testing::StartsWith("DIFFERS")));
        for (const auto architecture : split(row.at(3), ','))
            checked.insert(fmt::format("{} {} {}", row[0], row[1], architecture));
    }
    for (const Architecture& architecture : known_architectures()) {
        EventResolver resolver(described_host(architecture.name));
        std::set<std::string> names;
        for (const Alias& alias : load_aliases(architecture)) {
            // The others take their code from sysfs or from the kernel's own mapping.
            const bool has_code =
                alias.target.find("config=0x") != std::string::npos ||
                (alias.target.starts_with('r') && alias.target != "r0" && alias.target != "ref-cycles");
            if (!names.insert(alias.name).second || !has_code) continue;
            const auto row = fmt::format("{} {:#x} {}", alias.name, config_of(resolver, alias.name), architecture.name);
            EXPECT_TRUE(checked.contains(row)) << row;
        }
    }
}

TEST(EventTables, LikwidsCoreEventsHaveItsCodes) {
    // For these, LIKWID's code is not the one in Intel's tables, and ours is.
    const auto differs =
        testing::MatchesRegex("ARITH_DIVIDER_ACTIVE on .*|ARITH_DIVIDER_COUNT on ICX|ARITH_DIV_.* on GNR");
    for (const auto& row : rows_of("likwid_event_codes.tsv", '\t')) {
        for (const auto architecture : split(row.at(2), ',')) {
            EventResolver resolver(described_host(std::string(architecture)));
            const std::string title = fmt::format("{} on {}", row[0], architecture);
            EXPECT_NE(config_of(resolver, row[0]) == parse_event_number(row[1]), testing::Value(title, differs))
                << title;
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
    if (!has_libpfm) GTEST_SKIP() << "this build is without libpfm4";
    // libpfm4 4.13 lacks these, or has other codes for them than Linux.
    const auto differs = testing::MatchesRegex(
        "(TOPDOWN_.*_SLOTS|UOPS_EXECUTED_USED_CYCLES|MEM_LOAD_MISC.*|MEM_TRANS.*) on .*|"
        "(ARITH_I.*|L2_RQSTS_(REF.*|MISS)|L2_REQUEST_.*|L2_TRANS.*|IDQ_.*_CYCLES_0.*) on SPR");
    for (const auto name : words(xeons)) {
        const std::string architecture(name);
        std::set<std::string> names;
        for (const Alias& alias : load_aliases(find_architecture(architecture))) {
            if (!names.insert(alias.name).second || !alias.target.starts_with('r') || alias.kernel_name.empty())
                continue;
            if (testing::Value(alias.name + " on " + architecture, differs)) continue;
            expect_libpfm_agrees(architecture, alias.name, alias.kernel_name);
        }
    }
}

TEST(EventTables, AmdsCoreCodesAreLibpfms) {
    if (!has_libpfm) GTEST_SKIP() << "this build is without libpfm4";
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

TEST(EventTables, AnUnknownNameBlamesTheBuildOnlyIfItIsWithoutLibpfm) {
    profile::Event event;
    event.name = "NO_SUCH_EVENT";
    const std::string why = EventResolver(described_host("ICX")).resolve(event).unavailable;
    EXPECT_THAT(why, testing::HasSubstr("the nearest valid name is"));
    EXPECT_EQ(why.find("built without libpfm4") == std::string::npos, has_libpfm);
}

TEST(EventTables, LibpfmSuppliesTheOtherNames) {
    if (!has_libpfm) GTEST_SKIP() << "this build is without libpfm4";
    EventResolver resolver(described_host("ICX"));
    for (const char* name : {"OFFCORE_REQUESTS_ALL_REQUESTS", "OFFCORE_REQUESTS:ALL_REQUESTS",
                             "offcore_requests.all_requests", "icx::OFFCORE_REQUESTS:ALL_REQUESTS:u"}) {
        EXPECT_EQ(config_of(resolver, name), 0x80b0U) << name;
    }
    EXPECT_TRUE(resolver.resolve({"OFFCORE_REQUESTS_ALL_REQUESTS", "CBOX0C0", false, ""}).parts.empty());
}

TEST(EventTables, ANameResolvesExactlyOrNotAtAll) {
    const std::tuple<const char*, const char*, std::uint64_t> cases[] = {
        {"CLX", "CYCLE_ACTIVITY_CYCLES_LDM_PENDING", 0x100010a3},
        {"ICX", "TOPDOWN_BR_MISPREDICT_SLOTS", 0x8a4},
        {"SPR", "ARITH_INT_DIVIDER_ACTIVE", 0x10008b0},
        {"haswellEP", "L2_RQSTS_L2_PF_MISS", 0x3024}};
    for (const auto& [architecture, name, config] : cases) {
        EventResolver resolver(described_host(architecture));
        EXPECT_EQ(config_of(resolver, name), config) << name;
    }
    EventResolver resolver(described_host("skylakeX"));
    for (const char* name : {"L2_LINES_IN_I", "L2_LINES_IN_E"})
        EXPECT_THAT(resolver.resolve({name, "PMC0", false, ""}).unavailable, testing::HasSubstr("unknown event"))
            << name;
}

#endif

}  // namespace
}  // namespace likwid_auto::config
