// Names the record's sites, while the binaries that they are in still exist.
#pragma once

#include <memory>
#include <vector>

#include "profile/profile.h"
#include "tools/collector/input/record_reader.h"
#include "tools/collector/symbols/binary.h"

namespace likwid_auto::collector {

struct NamedSite {
    profile::Site site;
    std::vector<std::string> callers;
};

class SiteNames {
public:
    /// Looks at the process at once, since it may soon be gone.
    SiteNames(const core::ProcessInfo& info, std::string program);

    /// Names the sites that are new.
    void update(const RecordCopy& record);
    /// In the record's order.
    [[nodiscard]] const std::vector<NamedSite>& sites() const { return sites_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
    /// The program has an OpenMP runtime linked into it, where no hook can reach.
    [[nodiscard]] bool has_static_runtime();

private:
    struct OpenModule {
        std::string name;
        std::unique_ptr<Binary> binary;
    };

    [[nodiscard]] OpenModule open_module(const RecordedModule& module);
    [[nodiscard]] NamedSite name_site(const RecordedSite& recorded);
    void name_code(const RecordedSite& recorded, NamedSite& named);
    [[nodiscard]] std::vector<std::string> name_callers(const core::SiteEntry& entry);
    [[nodiscard]] std::string function_at(core::CodeAddress address, bool fortran = false);
    [[nodiscard]] std::string module_and_offset(core::CodeAddress address) const;

    int pid_;
    std::filesystem::path directory_;
    std::filesystem::path executable_;
    std::string program_;
    std::vector<OpenModule> modules_;
    std::vector<NamedSite> sites_;
    std::vector<std::string> notes_;
};

}  // namespace likwid_auto::collector
