// Runs a subject with sampling, and looks things up among its hot spots.
#pragma once

#include "tests/breakdown/report_json.h"

namespace likwid_auto::test {

struct SampledRun {
    enum Start : std::uint8_t { preload, launcher };

    explicit SampledRun(Arguments command, const Environment& environment = {}, Start start = preload) {
        if (start == launcher) {
            command.insert(command.begin(), {built("bin/likwid-auto"), "-o", directory / "report.json", "--"});
            outcome = run(command, environment, directory.path());
            json = Json::parse(read_file(directory / "report.json"));
        } else {
            outcome = run(command, preloaded(environment), directory.path());
            json = Json::parse(report({"--json"}));
        }
    }

    /// Only for a run under the bare preload.
    [[nodiscard]] std::string report(Arguments options) const {
        options.insert(options.begin(), {built("bin/likwid-auto-report"), directory.path()});
        return run(options).out;
    }

    Scratch directory;
    Outcome outcome;
    Json json;
};

/// The share of a function among the `hot` of a region, or of another object that has them.
inline double whole_share_in(const Json& holder, const std::string& function) {
    double share = 0;
    for (const Json& spot : holder.at("hot"))
        share += spot.at("function") == function ? spot.at("share").get<double>() : 0;
    return share;
}

/// The same without the time in the kernel, which depends on the machine and its load.
inline double share_in(const Json& holder, const std::string& function) {
    return whole_share_in(holder, function) / (1 - whole_share_in(holder, "[system time]"));
}

inline Json finding_in(const Json& report, const std::string& kind) {
    for (const Json& finding : report.at("findings")) {
        if (finding.at("kind") == kind) return finding;
    }
    return nullptr;
}

inline int sampled_line(const std::string& file, const std::string& mark) {
    return line_marked("../../sampling/programs/" + file, mark);
}

}  // namespace likwid_auto::test
