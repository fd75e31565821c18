// Runs jobs on this machine, over shared memory, with each MPI that is installed.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/profiled.h"

namespace likwid_auto::test {

using Json = nlohmann::json;

inline Arguments joined(Arguments first, const Arguments& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline Environment local_mpi(Environment more = {}) {
    more.insert({{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                 {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                 {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                 {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                 {"OMPI_MCA_pml", "ob1"},
                 {"OMPI_MCA_btl", "self,vader"},
                 {"OMPI_MCA_osc", "sm"},
                 {"OMPI_MCA_oob_tcp_if_include", "lo"},
                 {"OMPI_MCA_plm", "isolated"},
                 {"OMPI_MCA_ess_singleton_isolated", "1"},
                 {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
                 {"HYDRA_IFACE", "lo"},
                 {"UCX_TLS", "self,sm"},
                 {"OMP_WAIT_POLICY", "passive"}});
    return more;
}

inline std::string both_preloads() { return built("lib/liblikwid_auto.so") + ':' + built("lib/liblikwid_auto_mpi.so"); }

/// A command under the launcher, and its report.
struct Launched {
    explicit Launched(const Arguments& command, const Environment& environment = {})
        : outcome(run(joined({built("bin/likwid-auto"), "-o", reports / "report.json"}, command),
                      local_mpi(environment), directory.path())),
          report(Json::parse(read_file(reports / reports.files().at(0)))) {}

    Scratch directory;
    Scratch reports;
    Outcome outcome;
    Json report;
};

/// The calls of a function, from callers that begin so. Throws unless there is just one such row.
inline Json calls_of(const Json& report, const std::string& function, const std::string& caller = "") {
    std::vector<Json> found;
    for (const Json& calls : report.at("mpi").at("calls")) {
        if (calls.at("function") == function &&
            (caller.empty() || calls.at("caller").get<std::string>().starts_with(caller)))
            found.push_back(calls);
    }
    if (found.size() != 1) throw std::runtime_error("not just one " + function + " in " + report.at("mpi").dump());
    return found.front();
}

/// "calls.c:12", for the line of a subject that holds this text.
inline std::string line_with(const std::string& file, const std::string& mark) {
    const std::string text = read_file(source("tests/mpi/programs/" + file));
    return file + ':' + std::to_string(1 + count_occurrences(text.substr(0, text.find(mark)), "\n"));
}

class EachMpi : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(subject("calls"))) GTEST_SKIP() << GetParam() << " is not installed";
    }

    static std::string subject(const std::string& name) {
        return built("tests/programs/mpi_" + name + '_' + GetParam());
    }
    static Arguments mpirun(int ranks, const Arguments& command) {
        return joined({"mpiexec." + GetParam(), "-n", std::to_string(ranks)}, command);
    }
};

}  // namespace likwid_auto::test
