#include "config/events/aliases.h"

#include <algorithm>

#include "config/machine/shipped_data.h"
#include "support/text.h"

namespace likwid_auto::config {

std::vector<Alias> load_aliases(const Architecture& architecture) {
    std::vector<Alias> aliases;
    for (const auto& family : architecture.families) {
        const std::string file = "events/" + family + ".txt";
        for (const std::string& line : table_lines(file)) {
            const auto fields = words(line);
            if (fields.size() < 2 || fields.size() > 3)
                throw InputError(fmt::format("{}: '{}' is not NAME ENCODING [NAME]", file, line));
            const std::string_view third = fields.size() == 3 ? fields[2] : "";
            const bool documented = third != "undocumented";
            aliases.push_back({std::string(fields[0]), std::string(fields[1]), std::string(documented ? third : ""),
                               documented, std::ranges::count(architecture.p_core_families, family) > 0});
        }
    }
    return aliases;
}

}  // namespace likwid_auto::config
