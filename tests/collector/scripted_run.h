// A fixture for scripted runs, from the core's events through the record to the regions. Each step names its time on a
// fake clock, and steps run one after another, so every result is exact. The core finds no collector, and uses its
// built-in plan.
#pragma once

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <functional>
#include <semaphore>
#include <thread>

#include "core/markers/markers.h"
#include "core/regions/scopes.h"
#include "core/regions/stretches.h"
#include "core/regions/teams.h"
#include "core/regions/thread_life.h"
#include "tests/collector/fake_clock.h"
#include "tests/collector/made_record.h"
#include "tests/support/command.h"
#include "tools/collector/builder/construct_builder.h"

namespace likwid_auto::test {

using namespace core;
using Step = std::function<void()>;

/// A thread that does only what the script tells it to, and ends with the object.
class Worker {
public:
    ~Worker() { run({}); }

    void run(Step step) {
        step_ = std::move(step);
        begin_.release();
        done_.acquire();
    }

private:
    void serve() {
        for (bool more = true; more; done_.release()) {
            begin_.acquire();
            if ((more = step_ != nullptr)) step_();
        }
    }

    Step step_;
    std::binary_semaphore begin_{0}, done_{0};
    std::jthread thread_{[this] { serve(); }};
};

class Timeline : public testing::Test {
protected:
    static void SetUpTestSuite() {
        const Scratch gone;
        std::filesystem::current_path(gone.path());
        setenv("LIKWID_FILEPATH", (gone / "at-exit.txt").c_str(), 1);
        init_markers();
        std::filesystem::current_path("/");
        // The clock seeds the choice of what is timed, so it is the same in every run: later than any real one.
        constexpr std::uint64_t four_years_ns = std::uint64_t{1} << 57;
        set_clock(std::max(clock_ns(), four_years_ns));
    }

    void at(std::uint64_t time, const Step& step) const {
        set_clock(origin_ + time);
        step();
    }
    void at(std::uint64_t time, Worker& worker, const Step& step) const {
        at(time, [&] { worker.run(step); });
    }

    /// Starts a call of a region that no other call shares.
    static Fork* launch() {
        static std::array<char, 256> functions;
        static std::size_t used = 0;
        return begin_launch({.code = &functions.at(used++)});
    }
    static Step enter(Fork*& call, std::uint32_t number, std::uint32_t size) {
        return [&call, number, size] { enter_team(*call, number, size); };
    }
    static Step start(Fork*& call, std::uint32_t size) {
        return [&call, size] { enter_team(*(call = launch()), 0, size); };
    }
    static Step turn_to(Activity activity) {
        return [activity] { switch_activity(activity); };
    }
    static void reach_end() { arrive(); }

    /// The regions of this test, in the order of their first calls.
    [[nodiscard]] std::vector<profile::Region> regions() const {
        auto all = all_regions();
        all.erase(all.begin(), all.begin() + earlier_regions_);
        return all;
    }

    /// A call of two threads with an inner barrier and a lock, from time 0 to 100.
    void run_uneven_call() {
        at(0, [&] { call = launch(); });
        at(2, enter(call, 0, 2));
        at(6, worker, enter(call, 1, 2));
        at(20, worker, turn_to(Activity::barrier));
        at(50, turn_to(Activity::barrier));
        at(52, turn_to(Activity::work));
        at(52, worker, turn_to(Activity::work));
        at(60, worker, turn_to(Activity::lock));
        at(68, worker, turn_to(Activity::work));
        at(70, worker, reach_end);
        at(96, reach_end);
        at(100, end_launch);
    }

    Worker worker;
    Fork* call = nullptr;
    Fork* inner = nullptr;

private:
    static std::vector<profile::Region> all_regions() {
        Process& process = *running_process();
        const auto contents = process.record.contents();
        const int fd = memfd_create("copy", 0);
        EXPECT_EQ(write(fd, contents.data(), contents.size()), std::ssize(contents));
        collector::RecordReader reader(fd);
        reader.publish(process.plan);
        reader.read_rows();
        close(fd);
        const collector::RecordCopy& record = reader.copy();
        EXPECT_FALSE(record.damaged);
        auto regions = collector::build_regions(record, process.plan, finished_run);
        std::vector<profile::Construct> named;
        for (const auto& [entry, text] : record.constructs)
            named.push_back(
                {.kind = entry.kind, .name = std::to_string(named.size()), .ends_region = entry.ends_region != 0});
        collector::add_constructs(record, named, finished_run, regions);
        for (profile::Region& region : regions) {
            const auto site = record.contexts.at(static_cast<std::size_t>(region.context) - 1).site;
            region.site.kind = record.sites.at(site - 1).entry.kind;
        }
        return regions;
    }

    std::uint64_t origin_ = clock_ns() + 1000;
    std::ptrdiff_t earlier_regions_ = std::ssize(all_regions());
};

}  // namespace likwid_auto::test
