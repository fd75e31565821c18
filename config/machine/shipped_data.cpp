#include "config/machine/shipped_data.h"

#include <dlfcn.h>
#include <link.h>

#include "support/files.h"

namespace likwid_auto::config {
namespace {

std::filesystem::path own_binary() {
    Dl_info symbol{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&own_binary), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    const bool is_library = module != nullptr && module->l_name[0] != '\0';
    std::error_code ignored;
    return std::filesystem::canonical(is_library ? module->l_name : "/proc/self/exe", ignored);
}

}  // namespace

std::filesystem::path data_directory() {
    // The prefix is usually the parent of the binary's folder, but a library may sit in a subfolder of lib/.
    static const std::filesystem::path found = [] {
        const auto prefix = own_binary().parent_path().parent_path();
        std::error_code ignored;
        for (const auto& candidate : {prefix, prefix.parent_path()}) {
            if (exists(candidate / "share/likwid-auto/groups", ignored)) return candidate / "share/likwid-auto";
        }
        return prefix / "share/likwid-auto";
    }();
    return found;
}

std::vector<std::string> table_lines(const std::filesystem::path& name) {
    constexpr std::size_t largest_table = 1 << 20;
    const auto file = data_directory() / name;
    std::vector<std::string> lines;
    if (std::error_code ignored; !exists(file, ignored)) return lines;
    const std::string text = read_text_file(file, largest_table);
    for (const auto line : split(text, '\n')) {
        if (!line.empty() && !line.starts_with('#')) lines.emplace_back(line);
    }
    return lines;
}

}  // namespace likwid_auto::config
