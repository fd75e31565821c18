#include "tools/run/launch/timeline.h"

#include <iostream>

#include "support/files.h"
#include "support/unicode.h"
#include "tools/report/render/outputs.h"

namespace likwid_auto::run {

Timeline::Timeline(CpuWatch& watch, const std::vector<profile::Group>& groups, const std::filesystem::path& file,
                   bool as_csv)
    : watch_(watch), groups_(groups), formulas_(groups.begin(), groups.end()), as_csv_(as_csv) {
    if (!file.empty()) {
        write_output_file(file, "");
        file_.open(file, std::ios::app);
    }
    write(header());
}

std::string Timeline::header() const {
    const std::string_view separator = as_csv_ ? "," : "|";
    std::string text = fmt::format("# HWThreads{}{}\n", as_csv_ ? "," : ": ", fmt::join(watch_.cpus(), separator));
    for (const profile::Group& group : groups_) {
        std::vector<std::string> names{"GID", group.metrics.empty() ? "EventCount" : "MetricsCount", "CpuCount",
                                       "Total runtime [s]"};
        const auto add = [&](const std::string& name) {
            names.push_back(as_csv_ ? report::likwid_csv_cell(name) : printable(name));
        };
        for (const profile::Metric& metric : group.metrics) add(metric.name);
        if (group.metrics.empty()) std::ranges::for_each(group.events, add, &profile::Event::name);
        text += fmt::format("# {}\n", fmt::join(names, separator));
    }
    return text;
}

void Timeline::write(const std::string& text) { (file_.is_open() ? file_ : std::cerr) << text << std::flush; }

void Timeline::write_interval() noexcept {
    CpuWatch::Interval interval = watch_.read();
    const char separator = as_csv_ ? ',' : ' ';
    std::string text;
    for (std::size_t group = 0; group < interval.counts.size(); ++group) {
        auto& cpus = interval.counts[group];
        for (std::vector<profile::Count>& values : cpus) {
            if (!groups_[group].metrics.empty())
                values = formulas_[group].evaluate(values, interval.seconds, watch_.machine());
        }
        text += fmt::format("{1}{0}{2}{0}{3}{0}{4:.14g}", separator, group + 1, cpus.front().size(), cpus.size(),
                            interval.ends_at_s);
        for (std::size_t i = 0; i < cpus.front().size(); ++i) {
            for (const auto& values : cpus) text += fmt::format("{}{:.14g}", separator, values[i].value.value_or(NAN));
        }
        text += '\n';
    }
    write(text);
}

}  // namespace likwid_auto::run
