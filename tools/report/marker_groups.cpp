#include "tools/report/marker_groups.h"

#include "config/events/groups.h"
#include "config/machine/architecture.h"
#include "support/text.h"

namespace likwid_auto::report {

std::vector<Groups> marker_groups(const std::vector<std::string>& requests, const std::string& architecture) {
    std::vector<Groups> readings;
    if (requests.empty()) return readings;
    const auto cpu = architecture.empty() ? config::detect_architecture() : config::find_architecture(architecture);
    for (const bool under_likwid : {true, false}) {
        config::Settings settings;
        settings.under_likwid = under_likwid;
        Groups groups;
        try {
            for (const std::string& request : requests) {
                for (const auto name : split(request, '|'))
                    groups.push_back(config::load_group(name, cpu, settings).group);
            }
        } catch (const InputError& error) {
            throw InputError(std::string("-g: ") + error.what());
        }
        readings.push_back(std::move(groups));
    }
    return readings;
}

}  // namespace likwid_auto::report
