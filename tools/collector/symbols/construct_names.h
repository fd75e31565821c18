// Says what and where each of the record's constructs is.
#pragma once

#include <map>

#include "tools/collector/symbols/directives.h"
#include "tools/collector/symbols/site_names.h"

namespace likwid_auto::collector {

class ConstructNames {
public:
    explicit ConstructNames(Modules& modules) : modules_(modules) {}

    /// Names the constructs that are new. The modules and `sites` must be up to date.
    void update(const RecordCopy& record, const std::vector<NamedSite>& sites);
    /// In the record's order, without calls or times.
    [[nodiscard]] const std::vector<profile::Construct>& constructs() const { return constructs_; }
    /// For each of those, the function that it stands in. Empty if that is unknown, or is its region's.
    [[nodiscard]] const std::vector<std::string>& functions() const { return functions_; }

private:
    struct Place {
        core::CodeAddress address;  // Module 0: there is none.
        std::string function;
        SourceLine source;
    };

    [[nodiscard]] Place place_of(const core::ConstructEntry& entry) const;
    [[nodiscard]] const std::vector<Directive>& directives_in(const std::string& file, core::CodeAddress of_code);
    void name_whole_region(profile::Construct& construct, const profile::Site& region, core::CodeAddress code);
    void move_to_directive(profile::Construct& construct, const core::ConstructEntry& entry, const Place& place,
                           const profile::Site& region);
    void name_by_place(profile::Construct& construct, const RecordedConstruct& recorded, const Place& place,
                       const profile::Site& region);

    void name_mpi_caller(profile::Construct& caller, const Place& place, const profile::Site& region) const;

    [[nodiscard]] int line_beside(const Place& place, const core::ConstructEntry& entry,
                                  const std::vector<Directive>& directives) const;
    [[nodiscard]] std::size_t rank_among_owners(const std::string& key, std::uint64_t identity);

    Modules& modules_;
    std::map<std::string, std::vector<std::uint64_t>> owners_;  // Of each name or line that is a guess.
    std::vector<profile::Construct> constructs_;
    std::vector<std::string> functions_;
    std::map<std::string, std::vector<Directive>> directives_;  // By file.
};

}  // namespace likwid_auto::collector
