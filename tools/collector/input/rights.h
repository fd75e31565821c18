// What the application may do with files. A collector that was started by root must not write for a program that has
// since given up root.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/collector/input/application.h"

namespace likwid_auto::collector {

struct Credentials {
    uid_t user = 0;
    gid_t group = 0;
    std::vector<gid_t> groups;
    std::uint64_t capabilities = 0;

    bool operator==(const Credentials&) const = default;
};

class Rights {
public:
    explicit Rights(const Application& application);

    /// Looks at the application again, unless it has ended. Returns whether it has given up more privileges
    /// for good. One that can take them back, as after seteuid, still has them.
    bool refresh();
    /// Whether a path still means the same to it as to us, which chroot or a mount namespace would change.
    [[nodiscard]] bool sees_our_files();

    /// While it lives, this process has the application's credentials. Throws InputError if it cannot take them.
    class Assumed {
    public:
        explicit Assumed(const Rights& rights);
        ~Assumed();
        Assumed(const Assumed&) = delete;
        Assumed& operator=(const Assumed&) = delete;

    private:
        const Rights& rights_;
    };

private:
    const Application& application_;
    Credentials own_;
    Credentials of_application_;
    bool sees_our_files_ = true;
};

}  // namespace likwid_auto::collector
