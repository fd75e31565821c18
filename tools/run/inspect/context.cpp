#include "tools/run/inspect/context.h"

#include <algorithm>

#include "config/settings/settings_reader.h"
#include "support/text.h"
#include "support/unicode.h"
#include "tools/run/cli/messages.h"

namespace likwid_auto::run {

namespace {

const config::ReadSettings& settings_as_read() {
    static const config::ReadSettings read = config::read_settings(config::current_variables());
    return read;
}

}  // namespace

const config::Settings& counter_settings() { return settings_as_read().settings; }

bool say_settings_problems() {
    for (const auto* messages : {&settings_as_read().problems, &settings_as_read().warnings}) {
        for (const std::string& message : *messages) say(message);
    }
    return !settings_as_read().problems.empty();
}

std::vector<config::GroupDefinition> load_groups(const std::vector<std::string>& requests, const config::Host& host) {
    std::vector<config::GroupDefinition> groups;
    for (const auto& joined : requests) {
        for (const auto request : split(joined, '|')) {
            groups.push_back(config::load_group(request, host.architecture, counter_settings()));
            std::ranges::for_each(config::bad_metrics(groups.back()), say);
        }
    }
    return groups;
}

void print_columns(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            widths[column] = std::max(widths[column], display_width(legible(row[column])));
        }
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string cell = legible(row[column]);
            line.append("  ").append(cell);
            if (column + 1 < row.size()) line.append(widths[column] - display_width(cell), ' ');
        }
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

}  // namespace likwid_auto::run
