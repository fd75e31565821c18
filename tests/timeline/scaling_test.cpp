// Scaling studies of made-up runs.
#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "support/text.h"
#include "tests/report/made_run.h"

namespace likwid_auto::test {
namespace {

using core::Category;
using testing::HasSubstr;
using testing::Not;
using Processes = std::vector<MadeRun>;

std::string study_of(const std::vector<Processes>& runs, report::Format format = report::Format::table) {
    const Scratch directory;
    std::vector<report::Paths> paths;
    for (const Processes& run : runs) {
        paths.emplace_back();
        for (const MadeRun& made : run) paths.back().emplace_back(made.save(directory, made.stored.token + ".json"));
    }
    report::Options options;
    options.format = format;
    options.width = 400;
    std::ostringstream out;
    report::write_study(paths, options, out);
    return out.str();
}

Json study_json(const std::vector<Processes>& runs) { return Json::parse(study_of(runs, report::Format::json)); }

Json row_named(const Json& study, const std::string& start) {
    for (const Json& row : study.at("regions")) {
        if (row.at("name").get<std::string>().starts_with(start)) return row;
    }
    throw std::runtime_error("no row " + start);
}

/// The causes that have a loss at the largest scale, to a millisecond.
Json losses_of(const Json& study, const std::string& name) {
    Json losses = Json::object();
    const Json row = row_named(study, name);
    for (const auto& [key, series] : row.at("lost").items()) {
        if (const double loss_s = std::round(series.back().get<double>() * 1000) / 1000; loss_s != 0)
            losses[key] = loss_s;
    }
    return losses;
}

/// Adds serial code to the teams that the run has so far.
Processes finished(MadeRun made, double serial_s) {
    made.stored.process.wall_s = serial_s;
    for (profile::Region& region : made.stored.regions) {
        if (!region.site.traits().is_team()) continue;
        made.stored.process.wall_s += region.wall_s;
        if (region.threads.size() == 1) region.solo_s = region.wall_s;
    }
    made.stored.regions.front().wall_s = made.stored.process.wall_s;
    made.see_inside(made.stored.process.wall_s);
    return {made};
}

Processes one_region(const std::vector<double>& work_s, double serial_s = 0) {
    MadeRun made;
    made.parallel("sweep", work_s);
    return finished(made, serial_s);
}

TEST(Scaling, EachLossGoesToItsCause) {
    MadeRun one;
    MadeRun two;
    for (const char* name : {"perfect", "uneven", "locked", "brief", "stream", "alone", "single"})
        one.parallel(name, {8});
    two.parallel("perfect", {4, 4});
    two.parallel("uneven", {7, 1});
    profile::Region& locked = two.parallel("locked", {4, 4});
    locked.wall_s += locked.team_s[Category::lock] = 2.5;
    profile::Region& brief = two.parallel("brief", {4, 4});
    brief.wall_s += brief.fork_s = 2;
    two.parallel("stream", {5.5, 5.5});
    two.parallel("alone", {8});
    two.parallel("single", {4.5, 3.5}).constructs = {
        {.kind = core::ConstructKind::single, .name = "single", .imbalance_s = 0.5}};
    const Json study = study_json({finished(two, 2), finished(one, 2)});

    EXPECT_EQ(each(study.at("runs"), "threads"), Json({1, 2}));
    EXPECT_EQ(each(study.at("runs"), "wall_s"), Json({58, 43.5}));
    EXPECT_EQ(each(study.at("regions"), "function"),
              Json({"alone", "uneven", "locked", "brief", "stream", nullptr, "single", "perfect", nullptr}));
    EXPECT_EQ(row_named(study, "perfect").at("speedup"), Json({1, 2}));
    EXPECT_EQ(losses_of(study, "perfect"), Json::object());
    EXPECT_EQ(losses_of(study, "uneven"), R"({"imbalance_s": 3})"_json);
    EXPECT_EQ(losses_of(study, "locked"), R"({"lock_s": 2.5})"_json);
    EXPECT_EQ(losses_of(study, "brief"), R"({"runtime_s": 2})"_json);
    EXPECT_EQ(losses_of(study, "stream"), R"({"work_s": 1.5})"_json);
    EXPECT_EQ(losses_of(study, "alone"), R"({"serial_s": 4})"_json);
    EXPECT_EQ(losses_of(study, "single"), R"({"serial_s": 0.5})"_json);
    EXPECT_EQ(losses_of(study, "outside"), R"({"serial_s": 1})"_json);
    EXPECT_EQ(losses_of(study, "app"),
              R"({"serial_s": 5.5, "imbalance_s": 3, "lock_s": 2.5, "runtime_s": 2, "work_s": 1.5})"_json);
    EXPECT_THAT(study.at("findings").at(4).at("next_step").get<std::string>(), HasSubstr("memory bandwidth"));
}

TEST(Scaling, AMarkerHasTheLossesOfWhatItEncloses) {
    std::vector<Processes> runs;
    for (const std::vector<double>& work_s : {std::vector<double>{8}, {6, 2}}) {
        MadeRun made;
        made.marker("step", {work_s[0] + 1});
        made.parallel("sweep", work_s).parent = 2;
        made.marker("inner", work_s).in_team = true;
        runs.push_back(finished(made, 1));
    }
    EXPECT_EQ(losses_of(study_json(runs), "step"), R"({"serial_s": 0.5, "imbalance_s": 2})"_json);
    // Inside a team, a marker's waits are not known.
    EXPECT_EQ(row_named(study_json(runs), "inner").at("lost").at("work_s"), Json({nullptr, nullptr}));
}

TEST(Scaling, NothingIsClaimedInsideTheSpread) {
    const auto repeats = [](double spread_s) {
        return std::vector{one_region({8}), one_region({8}), one_region({5, 5}),
                           one_region({5 + spread_s, 5 + spread_s}), one_region({5 - spread_s, 5 - spread_s})};
    };
    const Json steady = study_json(repeats(0.25));
    EXPECT_EQ(steady.at("runs").at(1),
              R"({"threads": 2, "ranks": 1, "name": "2 threads", "repeats": 3, "noisy": false, "wall_s": 5,
        "wall_min_s": 4.75, "wall_max_s": 5.25, "speedup": 1.6, "lost_s": 1})"_json);
    EXPECT_EQ(row_named(steady, "sweep").at("causes"), R"([[], ["work_s"]])"_json);
    const Json scattered = study_json(repeats(0.75));
    EXPECT_EQ(row_named(scattered, "sweep").at("causes"), "[[], []]"_json);
    EXPECT_EQ(scattered.at("findings"), Json::array());
    EXPECT_THAT(study_of(repeats(0.75)), testing::AllOf(HasSubstr("no loss beyond the margin of 1.500 s"),
                                                        HasSubstr("(1.000)"), Not(HasSubstr("bandwidth"))));
    EXPECT_EQ(study_json({one_region({8}), one_region({4.1, 4.1})}).at("findings"), Json::array());
}

TEST(Scaling, BandwidthIsNotBlamedWhereThreadsLackCpusOrSleep) {
    EXPECT_THAT(study_of({one_region({8}), one_region(std::vector<double>(8, 2))}),
                testing::AllOf(HasSubstr("more threads than CPUs"), Not(HasSubstr("bandwidth"))));
    Processes asleep = one_region({8, 8});
    for (profile::ThreadRow& row : asleep[0].stored.regions.back().threads) row.cpu_s = 0.1;
    EXPECT_THAT(study_of({one_region({8}), asleep}),
                testing::AllOf(HasSubstr("off their CPUs"), Not(HasSubstr("bandwidth"))));
}

TEST(Scaling, ATeamThatOneThreadDoesWithoutIsComparedWithTheSerialCode) {
    const Json study = study_json({finished(MadeRun(), 10), one_region({4, 4}, 2)});
    EXPECT_EQ(row_named(study, "sweep").at("wall_s"), Json({nullptr, 4}));
    EXPECT_EQ(row_named(study, "sweep").at("speedup"), Json({nullptr, nullptr}));
    EXPECT_EQ(losses_of(study, "outside"), R"({"serial_s": 1})"_json);
}

Processes job_with(const std::vector<double>& mpi_s, double wall_s) {
    Processes ranks;
    for (const double seconds : mpi_s) {
        const int rank = static_cast<int>(ranks.size());
        MadeRun& made = ranks.emplace_back(wall_s, rank);
        made.stored.mpi = {.rank = rank,
                           .size = static_cast<int>(mpi_s.size()),
                           .rows = {{{"MPI_Finalize", ""}}},
                           .channels = {},
                           .open_calls = {}};
        made.stored.mpi->main_thread_s = seconds;
        made.see_inside(wall_s);
    }
    return ranks;
}

TEST(Scaling, RanksLoseTimeToMpiAndToEachOther) {
    const Json study = study_json({job_with({0}, 12), job_with({1, 3}, 8)});
    EXPECT_EQ(each(study.at("runs"), "ranks"), Json({1, 2}));
    EXPECT_EQ(losses_of(study, "app"), R"({"imbalance_s": 1, "mpi_s": 1})"_json);
}

TEST(Scaling, BandwidthIsNotBlamedForRanksThatSleep) {
    Processes pair = job_with({0, 0}, 12);
    EXPECT_THAT(study_of({job_with({0}, 12), pair}), HasSubstr("bandwidth"));
    for (MadeRun& rank : pair) {
        profile::ThreadRow& main = rank.stored.regions.front().threads.front();
        main.cpu_s = 0.1;
        main.preempted_s = 0;
    }
    EXPECT_THAT(study_of({job_with({0}, 12), pair}),
                testing::AllOf(HasSubstr("off their CPUs"), Not(HasSubstr("bandwidth"))));
}

TEST(Scaling, RunsThatCannotBeComparedAreRefused) {
    const auto refuses = [](const std::vector<Processes>& runs, const char* cause) {
        EXPECT_THAT([&] { study_of(runs); }, testing::ThrowsMessage<InputError>(HasSubstr(cause)));
    };
    refuses({one_region({4, 4}), one_region({5, 5})}, "all runs have 2 threads");
    Processes killed = one_region({1, 1});
    killed[0].stored.process.complete = false;
    refuses({one_region({8}), killed}, "did not finish");
    refuses({job_with({0}, 12), {job_with({1, 3}, 8).front()}}, "1 rank of a job with 2");
}

TEST(ScalingProperty, TheCausesAddUpToTheLoss) {
    std::mt19937_64 random(16);
    std::uniform_real_distribution<double> time_s(0.1, 4);
    for (int round = 0; round < 10; ++round) {
        std::vector<Processes> runs;
        for (const std::size_t threads : {1U, 1U, 2U, 2U, 2U, 4U}) {
            MadeRun made;
            for (const char* name : {"first", "second"}) {
                std::vector<double> work_s(name[0] == 'f' ? threads : 1 + random() % threads);
                std::ranges::generate(work_s, [&] { return time_s(random); });
                profile::Region& team = made.parallel(name, work_s);
                if (work_s.size() > 1) team.wall_s += team.team_s[Category::lock] = time_s(random);
            }
            runs.push_back(finished(made, time_s(random)));
        }
        const Json study = study_json(runs);
        for (const Json& row : study.at("regions")) {
            for (std::size_t scale = 0; scale < 3; ++scale) {
                double sum_s = 0;
                for (const Json& series : row.at("lost")) sum_s += series.at(scale).get<double>();
                EXPECT_NEAR(sum_s, row.at("lost_s").at(scale).get<double>(), 1e-9) << row;
            }
        }
    }
}

}  // namespace
}  // namespace likwid_auto::test
