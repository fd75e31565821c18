#include "core/link/installation.h"

#include "core/base/memory.h"
#include "core/base/system.h"
#include "core/link/startup.h"
#include "core/loader/modules.h"

namespace likwid_auto::core {

void append_installed_path(PathBuffer& path, std::string_view relative) noexcept {
    const Module* self = own_module();
    auto* real = create<Path>();
    if (self == nullptr || real == nullptr) return;
    if (self->path[0] != '/') path << startup().directory.data() << '/';
    path << self->path;

    // The kernel resolves symbolic links for us. realpath() may allocate.
    const int fd = raw_open(path.c_str(), O_PATH);
    TextBuffer<32> link;
    const bool resolved = raw_readlink((link << "/proc/self/fd/" << fd).c_str(), *real);
    if (fd >= 0) raw_close(fd);
    if (!resolved) path.view().copy(real->data(), real->size() - 1);

    std::string_view directory = real->data();
    directory.remove_suffix(base_name(directory).size());
    path.clear();
    path << directory << relative;
}

}  // namespace likwid_auto::core
