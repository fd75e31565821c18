// Reads the devices, events and output file for GPU markers from the environment, under LIKWID's new and old names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/record/gpu_entries.h"

namespace likwid_auto::gpu {

struct Column {
    std::string name;
    core::GpuEvent event;
};

struct Group {
    std::string name;
    std::vector<Column> columns;
};

struct Selection {
    std::vector<int> devices;  // As CUDA numbers them.
    bool devices_named = false;
    std::vector<Group> groups;
    std::string file;
    std::vector<std::string> problems;  // One message each. A bad setting is replaced by its default.
};

/// Both parsers throw InputError.
[[nodiscard]] std::vector<int> parse_devices(std::string_view text, int device_count);
[[nodiscard]] std::vector<Group> parse_groups(std::string_view text);

[[nodiscard]] Selection read_selection(int device_count);

}  // namespace likwid_auto::gpu
