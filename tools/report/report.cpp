#include "tools/report/report.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "support/text.h"
#include "tools/report/analysis/merge.h"
#include "tools/report/analysis/selection.h"
#include "tools/report/findings/findings.h"
#include "tools/report/page/pages.h"
#include "tools/report/render/outputs.h"
#include "tools/report/scaling/study_output.h"

namespace likwid_auto::report {

Options options_for(int descriptor) {
    constexpr std::size_t narrowest = 40;
    constexpr std::size_t widest = 8192;
    Options options;
    const bool capable = environment("TERM") != "dumb";
    options.colour = isatty(descriptor) == 1 && capable && environment("NO_COLOR").empty();
    options.progress = isatty(STDERR_FILENO) == 1 && capable;
    winsize window{};
    if (ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) options.width = window.ws_col;
    const std::string_view columns = environment("COLUMNS");
    std::from_chars(columns.data(), columns.data() + columns.size(), options.width);
    options.width = std::clamp(options.width, narrowest, widest);
    return options;
}

Report load_report(const Paths& paths, const Options& options) {
    Report report = merge_results(paths, options);
    add_findings(report);
    select(report, options);
    return report;
}

void render(const Report& report, const Options& options, std::ostream& out) {
    switch (options.format) {
        case Format::table: return write_table(report, options, out);
        case Format::likwid:
        case Format::likwid_csv: return write_likwid(report, options, out);
        case Format::json: return write_json(report, out);
        case Format::csv: return write_csv(report, options, out);
        case Format::folded: return write_folded(report, out);
        case Format::html: return write_report_page(report, options, out);
    }
}

void write_report(const Paths& paths, const Options& options, std::ostream& out) {
    render(load_report(paths, options), options, out);
}

void write_study(const std::vector<Paths>& runs, const Options& options, std::ostream& out) {
    const Study study = load_study(runs, options);
    if (options.format == Format::json) return write_study_json(study, out);
    if (options.format == Format::html) return write_study_page(study, out);
    write_study_table(study, options, out);
}

}  // namespace likwid_auto::report
