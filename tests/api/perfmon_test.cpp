// perfmon, on page faults, which count exactly on any machine.
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <future>
#include <thread>

#include "config/machine/topology.h"
#include "counting/cpu_counters.h"
#include "likwid-auto/likwid.h"
#include "tests/support/command.h"

namespace likwid_auto::api {
namespace {

using testing::AllOf;
using testing::Ge;
using testing::IsNan;
using testing::Le;

constexpr int faults = 1;  // Its place in group OS.

/// Has no instrumentation, since a sanitizer's shadow memory would add faults.
__attribute__((no_sanitize("address", "thread"))) void touch_new_pages(std::size_t pages) {
    const auto page = static_cast<std::size_t>(getpagesize());
    auto* memory = static_cast<char*>(mmap(nullptr, pages * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, pages * page, MADV_NOHUGEPAGE);
    for (std::size_t i = 0; i < pages; ++i) memory[i * page] = 1;
    munmap(memory, pages * page);
}

class Perfmon : public testing::Test {
protected:
    void SetUp() override {
        if (counting::OpenEvent({.type = PERF_TYPE_SOFTWARE}, {}).error() != 0) GTEST_SKIP() << "perf_event is denied";
        affinity_pinThread(cpus.front());
    }
    void TearDown() override {
        perfmon_finalize();
        affinity_pinProcesses(int(cpus.size()), cpus.data());
    }

    void start(const char* events) {
        ASSERT_EQ(perfmon_init(int(cpus.size()), cpus.data()), 0);
        ASSERT_EQ(perfmon_setupCounters(perfmon_addEventSet(events)), 0);
        ASSERT_EQ(perfmon_startCounters(), 0);
    }

    const std::vector<int> cpus = config::current_affinity();
    test::Scratch directory;
};

/// The calls that pylikwid and LIKWID.jl make as they start, and some that they offer and we cannot do.
TEST_F(Perfmon, BindingsStartAndChooseAFolderOfGroups) {
    ASSERT_EQ(init_configuration(), 0);
    EXPECT_EQ(get_configuration()->daemonMode, ACCESSMODE_PERF);
    EXPECT_LT(config_setGroupPath((directory / "absent").c_str()), 0);
    directory.write(config::detect_architecture().name + "/MINE.txt", "EVENTSET\nPMC0 minor-faults\n");
    ASSERT_EQ(config_setGroupPath(directory.path().c_str()), 0);
    EXPECT_EQ(get_configuration()->groupPath, directory.path());
    start("MINE");
    EXPECT_STREQ(perfmon_getEventName(0, 0), "minor-faults");
    EXPECT_EQ(destroy_configuration(), 0);
    EXPECT_NE(get_configuration()->groupPath, directory.path());

    std::uint32_t celsius = 0;
    EXPECT_LT(thermal_read(0, &celsius), 0);
    EXPECT_EQ(freq_setCpuClockMax(0, 2'000'000), 0U);
    EXPECT_EQ(freq_getGovernor(0), nullptr);
}

TEST_F(Perfmon, AShippedGroupHasLikwidsIndexes) {
    if (config::detect_architecture().in_family("arm") || config::detect_architecture().name == "generic")
        GTEST_SKIP() << "LIKWID has this order on the x86 CPUs that it knows";
    ASSERT_EQ(perfmon_init(int(cpus.size()), cpus.data()), 0);
    const int group = perfmon_addEventSet("BRANCH");
    EXPECT_STREQ(perfmon_getMetricName(group, 1), "Runtime unhalted [s]");
    EXPECT_STREQ(perfmon_getMetricName(group, 3), "CPI");
    EXPECT_THAT(perfmon_getCounterName(group, 0), testing::StartsWith("FIXC"));
}

TEST_F(Perfmon, IntervalsAddUpAndMetricsFollowThem) {
    const std::string group = directory.write(
        "MINE.txt",
        "SHORT Faults\nEVENTSET\nPMC0 page-faults\n\nMETRICS\nTwice 2*PMC0\nRuntime time\n\nLONG\nAt length.\n");
    start(group.c_str());
    touch_new_pages(2000);
    ASSERT_EQ(perfmon_readCounters(), 0);
    const double first = perfmon_getLastResult(0, 0, 0);
    touch_new_pages(1000);
    ASSERT_EQ(perfmon_stopCounters(), 0);
    const double second = perfmon_getLastResult(-1, 0, 0);
    touch_new_pages(1000);

    // Other processes may add to a CPU's count.
    EXPECT_GE(first, 2000);
    EXPECT_GE(second, 1000);
    EXPECT_EQ(perfmon_getResult(0, 0, 0), first + second);
    EXPECT_EQ(perfmon_getMetric(0, 0, 0), 2 * (first + second));
    EXPECT_EQ(perfmon_getLastMetric(0, 0, 0), 2 * second);
    EXPECT_THAT(perfmon_getMetric(0, 1, 0), AllOf(Ge(1e-4), Le(perfmon_getTimeOfGroup(0))));
    EXPECT_LT(perfmon_getLastTimeOfGroup(0), perfmon_getTimeOfGroup(0));
    EXPECT_STREQ(perfmon_getGroupName(0), "MINE");
    EXPECT_STREQ(perfmon_getGroupInfoShort(0), "Faults");
    EXPECT_THAT(perfmon_getGroupInfoLong(0), testing::HasSubstr("At length."));
    EXPECT_STREQ(perfmon_getEventName(0, 0), "page-faults");
    EXPECT_STREQ(perfmon_getCounterName(0, 0), "PMC0");
    EXPECT_STREQ(perfmon_getMetricName(0, 0), "Twice");
}

TEST_F(Perfmon, WithoutPrivilegesItCountsThisProcessAndSaysSo) {
    if (cpus.size() < 2) GTEST_SKIP() << "needs two CPUs";
    const bool was_root = geteuid() == 0;
    if (was_root && seteuid(65534) != 0) GTEST_SKIP() << "cannot give up root";
    const auto restore = std::shared_ptr<void>(nullptr, [&](void*) { std::ignore = was_root && seteuid(0) != 0; });
    if (counting::countable_tasks(cpus[0]) == counting::Tasks{-1} ||
        counting::OpenEvent({.type = PERF_TYPE_SOFTWARE}, {}).error() != 0) {
        GTEST_SKIP() << "perf_event_paranoid is neither 1 nor 2";
    }
    std::promise<void> started;
    const auto work_on_second_cpu = [&](std::size_t pages) {
        affinity_pinThread(cpus[1]);
        touch_new_pages(pages);
    };
    std::thread earlier([&, go = started.get_future()] {
        go.wait();
        work_on_second_cpu(2000);
    });
    testing::internal::CaptureStderr();
    start("OS");
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("counting this process only"));
    started.set_value();
    touch_new_pages(1000);
    std::thread(work_on_second_cpu, 4000).join();
    earlier.join();
    perfmon_stopCounters();
    EXPECT_THAT(perfmon_getResult(0, faults, 0), AllOf(Ge(1000), Le(1400)));
    EXPECT_THAT(perfmon_getResult(0, faults, 1), AllOf(Ge(6000), Le(6400)));
}

TEST_F(Perfmon, SwitchingKeepsEachGroupsCounts) {
    start("OS");
    ASSERT_EQ(perfmon_addEventSet("no-such-event,minor-faults"), 1);
    touch_new_pages(500);
    ASSERT_EQ(perfmon_switchActiveGroup(1), 0);
    const double of_first = perfmon_getResult(0, faults, 0);
    touch_new_pages(700);
    EXPECT_EQ(perfmon_readGroupCounters(0), -EINVAL);
    EXPECT_EQ(perfmon_readCountersCpu(cpus[0]), 0);
    EXPECT_EQ(perfmon_getIdOfActiveGroup(), 1);
    EXPECT_GE(of_first, 500);
    EXPECT_EQ(perfmon_getResult(0, faults, 0), of_first);
    EXPECT_GE(perfmon_getResult(1, 1, 0), 700);
    EXPECT_THAT(perfmon_getResult(1, 0, 0), IsNan());
}

TEST_F(Perfmon, MistakesGiveLikwidsErrorValues) {
    EXPECT_EQ(perfmon_addEventSet("OS"), -EINVAL);
    EXPECT_EQ(perfmon_startCounters(), -EINVAL);
    EXPECT_EQ(perfmon_readMarkerFile("x"), -EINVAL);
    const int no_cpu = 8000;
    EXPECT_THAT((std::array{perfmon_init(0, cpus.data()), perfmon_init(1, nullptr), perfmon_init(1, &no_cpu)}),
                testing::Each(-EINVAL));
    ASSERT_EQ(perfmon_init(1, cpus.data()), 0);
    EXPECT_EQ(perfmon_init(1, cpus.data()), 0);
    EXPECT_EQ(perfmon_addEventSet("NO_SUCH_GROUP"), -EACCES);
    EXPECT_EQ(perfmon_addEventSet("NO_SUCH_EVENT:PMC0"), -EINVAL);
    EXPECT_EQ(perfmon_addEventSet(""), -EINVAL);
    EXPECT_EQ(perfmon_addEventSet("OS"), 0);
    EXPECT_EQ(perfmon_setupCounters(1), -ENOENT);
    EXPECT_THAT((std::array{perfmon_startCounters(), perfmon_stopCounters(), perfmon_readCounters()}),
                testing::Each(-EINVAL));
    EXPECT_THAT(perfmon_getResult(0, 0, 0), IsNan());
    EXPECT_EQ(perfmon_setupCounters(0), 0);
    EXPECT_EQ(perfmon_startCounters(), 0);
    EXPECT_EQ(perfmon_startCounters(), -EINVAL);
    EXPECT_EQ(perfmon_readGroupThreadCounters(0, 1), -EINVAL);
    EXPECT_EQ(perfmon_stopCounters(), 0);
    EXPECT_EQ(perfmon_startCounters(), -EINVAL);
    EXPECT_THAT((std::array{perfmon_getResult(1, 0, 0), perfmon_getResult(0, 3, 0), perfmon_getResult(0, -1, 0),
                            perfmon_getResult(0, 0, 1), perfmon_getMetric(0, 99, 0), perfmon_getTimeOfRegion(0, 0)}),
                testing::Each(IsNan()));
    EXPECT_THAT((std::array{perfmon_getEventName(0, 3), perfmon_getGroupName(1), perfmon_getTagOfRegion(-1)}),
                testing::Each(testing::IsNull()));
}

// Under AddressSanitizer this also finds leaked memory.
TEST_F(Perfmon, InitAndFinalizeRepeatWithoutLeakingDescriptors) {
    const auto descriptors = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); };
    const auto before = descriptors();
    for (int round = 0; round < 5; ++round) {
        EXPECT_EQ(topology_init() + numa_init() + affinity_init() + HPMinit(), 0);
        EXPECT_GE(power_init(0), 0);
        start("OS");
        EXPECT_EQ(perfmon_getNumberOfGroups(), 1);
        for (auto* finalize :
             {perfmon_finalize, power_finalize, HPMfinalize, affinity_finalize, numa_finalize, topology_finalize}) {
            finalize();
            finalize();
        }
    }
    EXPECT_EQ(descriptors(), before);
}

TEST_F(Perfmon, ListsTheGroups) {
    char** names = nullptr;
    char** short_infos = nullptr;
    char** long_infos = nullptr;
    const int count = perfmon_getGroups(&names, &short_infos, &long_infos);
    ASSERT_GT(count, 0);
    EXPECT_THAT(std::vector<std::string>(names, names + count), testing::IsSupersetOf({"OS", "CPI"}));
    perfmon_returnGroups(count, names, short_infos, long_infos);
}

TEST_F(Perfmon, ReadsAMarkerFile) {
    start(
        directory
            .write("RATE.txt", "SHORT x\nEVENTSET\nPMC0 page-faults\nPMC1 task-clock\n\nMETRICS\nA PMC0/time\nB PMC1\n")
            .c_str());
    const std::string file =
        directory.write("markers.txt",
                        "2 2 1\n0:solve-a-0\n1:io-0\n"
                        "0 0 4 3 2.0e+00 2 4.0e+03 1.0e+03 \n0 0 5 3 1.0e+00 2 2.0e+03 nan \n"
                        "1 0 -1 0 0.0e+00 2 0.0e+00 0.0e+00 \n1 0 5 1 5.0e-01 2 7.0e+00 0.0e+00 \n");
    ASSERT_EQ(perfmon_readMarkerFile(file.c_str()), 2);
    EXPECT_STREQ(perfmon_getTagOfRegion(0), "solve-a");
    EXPECT_THAT((std::array{perfmon_getGroupOfRegion(0), perfmon_getEventsOfRegion(0), perfmon_getMetricsOfRegion(0),
                            perfmon_getThreadsOfRegion(1), perfmon_getCountOfRegion(0, 1)}),
                testing::ElementsAre(0, 2, 2, 1, 3));
    std::array list = {-1, -1};
    EXPECT_EQ(perfmon_getCpulistOfRegion(0, 1, list.data()), 1);
    EXPECT_THAT(list, testing::ElementsAre(4, -1));
    EXPECT_EQ(perfmon_getResultOfRegionThread(1, 0, 0), 7);
    EXPECT_EQ(perfmon_getMetricOfRegionThread(1, 0, 0), 14);
    EXPECT_THAT(perfmon_getMetricOfRegionThread(0, 1, 1), IsNan());
    EXPECT_EQ(perfmon_readMarkerFile(directory.write("bad.txt", "# no header\n").c_str()), -EINVAL);
    EXPECT_EQ(perfmon_getNumberOfRegions(), 0);
}

}  // namespace
}  // namespace likwid_auto::api
