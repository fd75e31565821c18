// LIKWID's configuration, of which only the folder of groups has an effect here.
#include <filesystem>

#include "api/session.h"
#include "config/machine/architecture.h"
#include "config/machine/shipped_data.h"
#include "config/settings/settings_reader.h"
#include "likwid-auto/likwid.h"
#include "support/text.h"

namespace likwid_auto::api {
namespace {

struct ConfigurationState {
    std::string shipped_folder = config::data_directory() / "groups";
    std::string chosen_folder;
    Likwid_Configuration fields{nullptr,         nullptr,        nullptr, shipped_folder.data(),
                                ACCESSMODE_PERF, core::max_cpus, 1024};
};

}  // namespace

config::Settings current_settings() {
    config::Settings settings = config::read_settings(config::current_variables()).settings;
    settings.group_folder = global<ConfigurationState>().chosen_folder;
    return settings;
}

}  // namespace likwid_auto::api

using namespace likwid_auto;
using namespace likwid_auto::api;

int init_configuration() { return get_configuration() != nullptr ? 0 : -ENOMEM; }

int destroy_configuration() {
    return guarded(-ENOMEM, [] {
        auto& state = global<ConfigurationState>();
        state.chosen_folder.clear();
        state.fields.groupPath = state.shipped_folder.data();
        return 0;
    });
}

Configuration_t get_configuration() {
    return guarded<Configuration_t>(nullptr, [] { return &global<ConfigurationState>().fields; });
}

int config_setGroupPath(const char* path) {
    if (path == nullptr) return -EINVAL;
    return guarded(-ENOTDIR, [&] {
        if (!std::filesystem::is_directory(path))
            throw InputError(fmt::format("config_setGroupPath: {} is no directory", in_quotes(path)));
        auto& state = global<ConfigurationState>();
        state.chosen_folder = path;
        state.fields.groupPath = state.chosen_folder.data();
        return 0;
    });
}

void print_supportedCPUs() {
    guarded([] {
        fmt::print("CPUs with event groups:\n");
        for (const config::Architecture& cpu : config::known_architectures())
            fmt::print("\t{} ({})\n", cpu.label, cpu.name);
    });
}
