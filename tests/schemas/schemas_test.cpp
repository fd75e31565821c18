// Stored and fresh outputs fit the published JSON Schemas, and the example for pandas reads them.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/preload/subjects.h"

namespace likwid_auto::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const fs::path stored = source("tests/golden/version-1");

/// A Python that has the module, or "". The first on the PATH may be one that does not see Debian's packages.
std::string python_with(const std::string& module) {
    for (const char* python : {"python3", "/usr/bin/python3"}) {
        if (run({"env", python, "-c", "import " + module}).status == 0) return python;
    }
    return "";
}

class Schemas : public testing::Test {
protected:
    void SetUp() override {
        if (python_.empty()) GTEST_SKIP() << "Python's jsonschema is not installed";
    }

    /// Everything that is wrong with the files.
    [[nodiscard]] std::string problems(const std::string& schema, Arguments files) const {
        EXPECT_FALSE(files.empty());
        files.insert(files.begin(),
                     {python_, source("tests/schemas/validate.py"), source("schemas/" + schema + ".schema.json")});
        const Outcome outcome = run(files);
        EXPECT_EQ(outcome.status == 0, outcome.err.empty());
        return outcome.err;
    }

    /// The file with the report's JSON.
    std::string reported(Arguments arguments) {
        arguments.insert(arguments.begin(), {built("bin/likwid-auto-report"), "--json"});
        const Outcome outcome = run(arguments, {}, stored);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outputs_.write(std::to_string(outputs_.files().size()) + ".json", outcome.out);
    }

    static Arguments profiles_in(const fs::path& folder) {
        Arguments files;
        for (const auto& file : fs::recursive_directory_iterator(folder)) {
            if (file.path().extension() == ".json") files.push_back(file.path());
        }
        return files;
    }

    std::string python_ = python_with("jsonschema");
    Scratch outputs_;
};

TEST_F(Schemas, StoredProfilesAndTheirReportsFit) {
    EXPECT_EQ(problems("profile", profiles_in(stored)), "");
    Arguments reports;
    for (const auto& folder : fs::directory_iterator(stored)) {
        if (folder.path().filename() != "settings") reports.push_back(reported({folder.path()}));
    }
    for (const std::string& profile : profiles_in(source("tests/corpus/profiles/gcc-idle")))
        reports.push_back(reported({profile}));
    EXPECT_EQ(problems("report", reports), "");
    EXPECT_EQ(problems("diff", {reported({"--diff", "markers", "groups"}), reported({"--diff", "samples", "traced"}),
                                reported({"--diff", "plain", "regions"})}),
              "");
    EXPECT_EQ(problems("scaling", {reported({"--scaling", "scaling/1.json", "scaling/2.json"})}), "");
}

TEST_F(Schemas, FreshProfilesAndTheirReportsFit) {
    const Scratch runs;
    std::vector<Arguments> commands{{"--trace", subject("phases_gcc"), "everything"},
                                    {"-g", "OS", "-g", "FLOPS_DP", subject("solver"), "markers"},
                                    {subject("solver"), "killed"},
                                    {subject("fine_gcc"), "locks"}};
    // A job of one rank needs no MPI launcher.
    if (fs::exists(subject("mpi_calls_mpich"))) commands.push_back({"--trace", subject("mpi_late_mpich"), "same"});
    Arguments reports;
    for (Arguments command : commands) {
        const std::string profile = runs / std::to_string(reports.size());
        command.insert(command.begin(), built("bin/likwid-auto"));
        run(command, {{"LIKWID_FILEPATH", profile}, {"OMP_WAIT_POLICY", "passive"}, {"UCX_TLS", "self,sm"}});
        reports.push_back(reported({profile}));
    }
    EXPECT_EQ(problems("profile", profiles_in(runs.path())), "");
    EXPECT_EQ(problems("report", reports), "");
}

TEST_F(Schemas, AWrongTypeAMissingKeyAndAnUndescribedKeyAreRefused) {
    auto report = nlohmann::json::parse(read_file(reported({"regions"})));
    report["regions"][0]["calls"] = "many";
    report["regions"][0]["threads"][0]["mood"] = 1;
    report.erase("findings");
    const std::string found = problems("report", {outputs_.write("wrong.json", report.dump())});
    EXPECT_THAT(found, HasSubstr("regions/0/calls: 'many' is not of type 'integer'"));
    EXPECT_THAT(found, HasSubstr("'mood' was unexpected"));
    EXPECT_THAT(found, HasSubstr("'findings' is a required property"));
}

TEST(Pandas, TheExampleGivesEachRegionsCallsAndWork) {
    const std::string python = python_with("pandas");
    if (python.empty()) GTEST_SKIP() << "pandas is not installed";
    const Outcome outcome = run({"sh", "-c", R"("$0" --json "$1" | "$2" "$3")", built("bin/likwid-auto-report"),
                                 stored / "groups", python, source("examples/regions.py")});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out,
              "                 name  calls  wall_s  threads  most_work_s  mean_work_s\n"
              "  sweep (solver.c:15)      6  0.1254        2       0.0975       0.0563\n"
              "markers (solver.c:53)      6  0.0455        2       0.0111       0.0110\n");
}

}  // namespace
}  // namespace likwid_auto::test
