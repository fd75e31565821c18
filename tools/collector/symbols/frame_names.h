// Names the places that samples were taken at, and finds the loops around them.
#pragma once

#include <functional>
#include <set>

#include "tools/collector/sampling/sample_table.h"
#include "tools/collector/symbols/loops.h"
#include "tools/collector/symbols/site_names.h"

namespace likwid_auto::collector {

struct NamedPlace {
    /// Indices into FrameNames::frames(): the function that holds the place, and then those inlined there.
    std::vector<std::uint32_t> frames;
    std::uint32_t function = 0;  // The first of them without its line.
    std::optional<profile::Loop> loop{};
    bool awaits_lines = false;
    bool awaits_loop = false;
};

class FrameNames {
public:
    FrameNames(Modules& modules, const SiteNames& sites) : modules_(modules), sites_(sites) {}

    /// Gives every place its function. Lines and loops take longer, so the hottest places get them first, and none
    /// that needs more debug information read does once `is_late` says so. The sites must be up to date.
    void update(const SampleSet& samples, const RecordCopy& record, const std::function<bool()>& is_late);

    /// In the order of the samples' places.
    [[nodiscard]] const std::vector<NamedPlace>& places() const { return places_; }
    [[nodiscard]] const std::vector<profile::Frame>& frames() const { return frames_; }
    [[nodiscard]] const std::set<std::string>& notes() const { return notes_; }

private:
    using FileAddress = std::pair<const CodeFile*, std::uint64_t>;

    [[nodiscard]] std::uint32_t number_of(profile::Frame frame);
    [[nodiscard]] Binary* binary_of(const CodeFile& file);
    [[nodiscard]] std::string function_at(const CodePlace& place, const SourceLine& source);
    [[nodiscard]] std::string clang_region_at(Binary& binary, std::uint64_t address, const SourceLine& source) const;
    [[nodiscard]] NamedPlace name_function(const CodePlace& place);
    void add_lines(const CodePlace& place, NamedPlace& named);
    void add_loop(const CodePlace& place, NamedPlace& named);

    Modules& modules_;
    const SiteNames& sites_;
    std::vector<NamedPlace> places_;
    std::vector<profile::Frame> frames_;
    std::map<profile::Frame, std::uint32_t> frame_numbers_;
    std::map<const CodeFile*, Binary*> binaries_;
    std::map<const char*, std::uint32_t> functions_;                               // By symbol.
    std::map<std::pair<const Binary*, std::uint64_t>, std::size_t> region_sites_;  // By the entries of their bodies.
    std::size_t sites_seen_ = 0;
    std::map<FileAddress, FunctionLoops> loops_;  // By function.
    std::size_t decoded_bytes_ = 0;
    std::set<std::string> notes_;
};

}  // namespace likwid_auto::collector
