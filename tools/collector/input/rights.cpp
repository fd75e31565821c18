#include "tools/collector/input/rights.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/base/seccomp.h"
#include "support/text.h"

namespace likwid_auto::collector {
namespace fs = std::filesystem;
namespace {

struct Capabilities {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> halves{};

    Capabilities() { core::system_call(SYS_capget, &header, halves.data()); }

    [[nodiscard]] std::uint64_t permitted() const {
        return std::uint64_t{halves[1].permitted} << 32 | halves[0].permitted;
    }

    bool make_effective(std::uint64_t set) {
        halves[0].effective = static_cast<std::uint32_t>(set) & halves[0].permitted;
        halves[1].effective = static_cast<std::uint32_t>(set >> 32) & halves[1].permitted;
        return core::system_call(SYS_capset, &header, halves.data()) == 0;
    }
};

struct ThreadStatus {
    Credentials credentials;       // With the permitted capabilities, since a thread may turn those on at will.
    std::array<uid_t, 4> users{};  // Real, effective, saved, and for files. It may switch between them too.
};

/// Empty for a thread that has ended, whose credentials no longer follow the process's.
std::optional<ThreadStatus> read_status(const fs::path& thread) {
    std::ifstream status(thread / "status");
    ThreadStatus found;
    Credentials& credentials = found.credentials;
    for (std::string line, key; std::getline(status, line);) {
        std::istringstream values(line);
        values >> key;
        if (key == "State:" && (values >> std::ws).peek() == 'Z') break;
        if (key == "Uid:") values >> found.users[0] >> found.users[1] >> found.users[2] >> found.users[3];
        if (key == "Gid:") values >> credentials.group >> credentials.group;  // The second is the effective one.
        if (key == "Groups:") credentials.groups.assign(std::istream_iterator<gid_t>(values), {});
        credentials.user = found.users[1];
        if (key == "CapPrm:" && values >> std::hex >> credentials.capabilities) return found;
    }
    return std::nullopt;
}

bool become(const Credentials& wanted, bool change_groups) {
    // Each step needs the privileges that a later one gives up.
    std::ignore = seteuid(0);
    Capabilities().make_effective(UINT64_MAX);
    return (!change_groups || setgroups(wanted.groups.size(), wanted.groups.data()) == 0) &&
           setegid(wanted.group) == 0 && seteuid(wanted.user) == 0 &&
           Capabilities().make_effective(wanted.capabilities);
}

}  // namespace

Rights::Rights(const Application& application) : application_(application) {
    if (Capabilities().permitted() != 0)
        own_ = of_application_ = read_status("/proc/self").value_or(ThreadStatus{}).credentials;
}

bool Rights::refresh() {
    if (own_.capabilities == 0) return false;  // We can do nothing that the application cannot.
    std::error_code gone;
    std::optional<ThreadStatus> found;
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", application_.info().pid_in_proc), gone);
         !found && thread != fs::directory_iterator(); thread.increment(gone)) {
        found = read_status(thread->path());
    }
    if (!found) return false;
    Credentials& now = found->credentials;
    const bool may_be_us = std::ranges::count(found->users, own_.user) != 0;
    // Another user's capabilities may be those of a user namespace of its own, which are worth nothing outside.
    now.capabilities = may_be_us ? now.capabilities & own_.capabilities : 0;
    // Once it has ended, its pid may be another process's.
    if (now.capabilities == own_.capabilities || now == of_application_ || application_.has_ended()) return false;
    of_application_ = std::move(now);
    return true;
}

bool Rights::sees_our_files() {
    // We may not look at a process that has changed its user, and then go by what we saw last.
    for (const char* link : {"root", "ns/mnt"}) {
        struct stat its {};
        struct stat ours {};
        const bool known = stat(fmt::format("/proc/{}/{}", application_.info().pid_in_proc, link).c_str(), &its) == 0 &&
                           stat(fmt::format("/proc/self/{}", link).c_str(), &ours) == 0;
        if (known && (its.st_dev != ours.st_dev || its.st_ino != ours.st_ino)) sees_our_files_ = false;
    }
    return sees_our_files_;
}

Rights::Assumed::Assumed(const Rights& rights) : rights_(rights) {
    const Credentials& wanted = rights.of_application_;
    if (wanted == rights.own_ || become(wanted, wanted.groups != rights.own_.groups)) return;
    const int error = errno;
    become(rights.own_, wanted.groups != rights.own_.groups);
    throw InputError(fmt::format("cannot write as the program's user {}: {}", wanted.user, std::strerror(error)));
}

Rights::Assumed::~Assumed() {
    const Credentials& assumed = rights_.of_application_;
    if (assumed != rights_.own_) become(rights_.own_, assumed.groups != rights_.own_.groups);
}

}  // namespace likwid_auto::collector
