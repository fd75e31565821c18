#include "config/groups/marker_columns.h"

#include "support/text.h"

namespace likwid_auto::config {
namespace {

struct Run {
    bool under_likwid;
    Columns columns;
};

std::vector<Run> possible_runs(profile::MarkerWriter writer) {
    switch (writer) {
        case profile::MarkerWriter::first_release:
            return {{false, Columns::first_release}, {true, Columns::first_release}};
        case profile::MarkerWriter::later_release:
            return {{false, Columns::own}, {false, Columns::likwid}, {true, Columns::own}};
        // LIKWID, or our library without a collector.
        default: return {{true, Columns::likwid}, {false, Columns::own}, {false, Columns::first_release}};
    }
}

}  // namespace

std::vector<std::vector<profile::Group>> possible_columns(const std::vector<std::string>& requests,
                                                          const Architecture& architecture,
                                                          profile::MarkerWriter writer, Settings settings) {
    std::vector<std::vector<profile::Group>> possible;
    std::string failure;
    for (const Run run : possible_runs(writer)) {
        settings.under_likwid = run.under_likwid;
        settings.columns = run.columns;
        try {
            std::vector<profile::Group> groups;
            for (const std::string& request : requests) {
                for (const auto name : split(request, '|'))
                    groups.push_back(load_group(name, architecture, settings).group);
            }
            possible.push_back(std::move(groups));
        } catch (const InputError& error) {
            if (failure.empty()) failure = error.what();
        }
    }
    // A group that the first release lacked must not get in the way of reading other files.
    if (possible.empty() && writer != profile::MarkerWriter::first_release) throw InputError(failure);
    return possible;
}

}  // namespace likwid_auto::config
