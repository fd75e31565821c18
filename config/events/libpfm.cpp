#include "config/events/libpfm.h"

#ifdef WITH_LIBPFM4
#include <perfmon/pfmlib_perf_event.h>

#include <algorithm>
#include <cstdlib>

#include "support/lazy_library.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

struct Libpfm {
    LazyLibrary library{"libpfm.so.4"};
    LIKWID_AUTO_LAZY_FUNCTION(pfm_initialize);
    LIKWID_AUTO_LAZY_FUNCTION(pfm_terminate);
    LIKWID_AUTO_LAZY_FUNCTION(pfm_get_os_event_encoding);
    LIKWID_AUTO_LAZY_FUNCTION(pfm_get_pmu_info);
    LIKWID_AUTO_LAZY_FUNCTION(pfm_get_event_info);
    LIKWID_AUTO_LAZY_FUNCTION(pfm_get_event_attr_info);
    LIKWID_AUTO_LAZY_FUNCTION(pfm_get_event_next);
};

/// To encode events of another CPU, libpfm4 needs LIBPFM_ENCODE_INACTIVE. It is set only for a host other than this
/// machine, so the environment of a program that uses the C API never changes.
const Libpfm& libpfm_for(const Host& host) {
    static const Libpfm pfm;
    static bool encodes_other_cpus = false;
    if (host.root != "/" && !std::exchange(encodes_other_cpus, true)) {
        setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
        pfm.pfm_terminate();
    }
    pfm.pfm_initialize();
    return pfm;
}

void add_unit_masks(const Libpfm& pfm, const pfm_event_info_t& event,
                    std::vector<std::pair<std::string, std::string>>& events) {
    const std::size_t before = events.size();
    for (int index = 0; index < event.nattrs; ++index) {
        pfm_event_attr_info_t attribute{};
        attribute.size = sizeof attribute;
        if (pfm.pfm_get_event_attr_info(event.idx, index, PFM_OS_NONE, &attribute) == PFM_SUCCESS &&
            attribute.type == PFM_ATTR_UMASK) {
            events.emplace_back(std::string(event.name) + ':' + attribute.name, attribute.desc);
        }
    }
    if (events.size() == before) events.emplace_back(event.name, event.desc);
}

}  // namespace

std::optional<core::Encoding> libpfm_encoding(const Host& host, const std::string& name) {
    const Libpfm& pfm = libpfm_for(host);
    const bool needs_prefix = host.root != "/" && name.find("::") == std::string::npos;
    if (needs_prefix && host.architecture.libpfm_pmu.empty()) return std::nullopt;
    const std::string full_name = needs_prefix ? host.architecture.libpfm_pmu + "::" + name : name;

    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    pfm_perf_encode_arg_t arguments{};
    arguments.attr = &attributes;
    arguments.size = sizeof arguments;
    if (pfm.pfm_get_os_event_encoding(full_name.c_str(), PFM_PLM3, PFM_OS_PERF_EVENT, &arguments) != PFM_SUCCESS) {
        return std::nullopt;
    }
    return core::Encoding{.type = attributes.type,
                          .exclude_user = attributes.exclude_user != 0,
                          .exclude_kernel = attributes.exclude_kernel != 0,
                          .config = attributes.config,
                          .config1 = attributes.config1,
                          .config2 = attributes.config2};
}

std::optional<core::Encoding> libpfm_encoding_of_likwid_name(const Host& host, const std::string& name) {
    for (const auto& [known, description] : libpfm_events(host)) {
        std::string joined = upper(known);
        std::ranges::replace(joined, ':', '_');
        if (joined == upper(name)) return libpfm_encoding(host, known);
    }
    return std::nullopt;
}

std::vector<std::pair<std::string, std::string>> libpfm_events(const Host& host) {
    const Libpfm& pfm = libpfm_for(host);
    std::vector<std::pair<std::string, std::string>> events;
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; ++id) {
        pfm_pmu_info_t pmu{};
        pmu.size = sizeof pmu;
        if (pfm.pfm_get_pmu_info(static_cast<pfm_pmu_t>(id), &pmu) != PFM_SUCCESS) continue;
        const bool of_host = host.root == "/" ? pmu.is_present != 0 : pmu.name == host.architecture.libpfm_pmu;
        if (!of_host || pmu.type != PFM_PMU_TYPE_CORE) continue;
        for (int index = pmu.first_event; index != -1; index = pfm.pfm_get_event_next(index)) {
            pfm_event_info_t event{};
            event.size = sizeof event;
            if (pfm.pfm_get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS) add_unit_masks(pfm, event, events);
        }
    }
    return events;
}

}  // namespace likwid_auto::config

#else

namespace likwid_auto::config {

std::optional<core::Encoding> libpfm_encoding(const Host&, const std::string&) { return std::nullopt; }
std::optional<core::Encoding> libpfm_encoding_of_likwid_name(const Host&, const std::string&) { return std::nullopt; }
std::vector<std::pair<std::string, std::string>> libpfm_events(const Host&) { return {}; }

}  // namespace likwid_auto::config

#endif
