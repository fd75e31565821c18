// Names the record's sites, while the binaries that they are in still exist.
#pragma once

#include "profile/profile.h"
#include "tools/collector/symbols/modules.h"

namespace likwid_auto::collector {

struct NamedSite {
    profile::Site site;
    std::vector<std::string> callers;
    std::string build_id;
};

class SiteNames {
public:
    explicit SiteNames(Modules& modules) : modules_(modules) {}

    /// Names the sites that are new. The modules must be up to date.
    void update(const RecordCopy& record);
    /// In the record's order.
    [[nodiscard]] const std::vector<NamedSite>& sites() const { return sites_; }
    /// The program has an OpenMP runtime linked into it, where no hook can reach.
    [[nodiscard]] bool has_static_runtime();

private:
    [[nodiscard]] NamedSite name_site(const RecordedSite& recorded);
    void name_code(const RecordedSite& recorded, NamedSite& named);
    void label_team(const core::SiteEntry& entry, profile::Site& team) const;
    [[nodiscard]] std::vector<std::string> name_callers(const core::SiteEntry& entry);
    [[nodiscard]] std::string with_template_arguments(const std::string& function, core::CodeAddress call);

    Modules& modules_;
    std::vector<NamedSite> sites_;
};

}  // namespace likwid_auto::collector
