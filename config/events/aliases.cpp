#include "config/events/aliases.h"

#include "config/events/host.h"
#include "support/files.h"

namespace likwid_auto::config {

std::vector<Alias> load_aliases(const Architecture& architecture) {
    constexpr std::size_t largest_table = 1 << 20;
    std::vector<Alias> aliases;
    for (const auto& family : architecture.families) {
        const auto file = data_directory() / "events" / (family + ".txt");
        std::error_code ignored;
        if (!exists(file, ignored)) continue;
        const std::string text = read_text_file(file, largest_table);
        for (const auto line : split(text, '\n')) {
            if (line.empty() || line.starts_with('#')) continue;
            const auto fields = words(line);
            if (fields.size() < 2 || fields.size() > 3) {
                throw InputError(fmt::format("{}: '{}' is not NAME ENCODING [NAME]", file.string(), line));
            }
            aliases.push_back(
                {std::string(fields[0]), std::string(fields[1]), std::string(fields.size() == 3 ? fields[2] : "")});
        }
    }
    return aliases;
}

}  // namespace likwid_auto::config
