// The traces of a run, read from their files each time, so that memory holds only one process's launches.
#pragma once

#include "tools/report/trace/clocks.h"
#include "tools/report/trace/labels.h"

namespace likwid_auto::report {

struct Track {
    std::size_t process = 0;
    core::TraceOwner owner;
    std::string name;
};

class Timeline {
public:
    /// Throws InputError if the run was not traced, or a trace is missing or damaged.
    explicit Timeline(const Report& report);

    /// Gives all spans, process by process. A span's label is in labels() by then.
    void read(const SpanSink& sink);

    [[nodiscard]] const std::vector<Track>& tracks() const { return tracks_; }  // By process, and then by thread.
    [[nodiscard]] const std::vector<Label>& labels() const { return labels_.all(); }
    [[nodiscard]] const Alignment& alignment() const { return alignment_; }
    [[nodiscard]] std::uint64_t events() const { return events_; }
    [[nodiscard]] std::uint64_t dropped() const { return dropped_; }
    /// "52,000 events of 8 threads; none were dropped."
    [[nodiscard]] std::string summary() const;

private:
    /// What a first reading of a file tells.
    struct Survey {
        std::size_t process = 0;
        std::map<std::uint32_t, std::uint32_t> tracks{};  // From the file's numbers to ours.
        std::uint64_t last_ticks = 0;
        bool lacks_ends = false;  // Events were lost after the last ones that it has.
    };

    void survey(std::size_t process);
    void read_process(const Survey& survey, const SpanSink& sink);

    const Report& report_;
    LabelList labels_;
    Alignment alignment_;
    std::vector<Survey> surveys_;
    std::vector<Track> tracks_;
    std::uint64_t events_ = 0;
    std::uint64_t dropped_ = 0;
};

[[nodiscard]] bool is_traced(const Report& report);

}  // namespace likwid_auto::report
