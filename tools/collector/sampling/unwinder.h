// Unwinds a sample's copy of a stack with libunwind's remote interface. It needs no frame pointers.
#pragma once

#include <memory>

#include "tools/collector/sampling/address_space.h"

namespace likwid_auto::collector {

struct UnwoundStack {
    /// Innermost first, and never empty. A caller's address is inside its call, and not the one after it.
    std::vector<Location> frames;
    bool truncated = true;
    bool is_in_mpi = false;  // If so, the frames are incomplete.
};

/// A function, or one part of it, by the unwind tables.
struct CodeRange {
    std::uint64_t start = 0;
    std::uint64_t end = 0;  // 0 if the tables do not have it.
};

class Unwinder {
public:
    /// Without libunwind, every stack has only its innermost frame, and problem() says why.
    explicit Unwinder(AddressSpace& space);
    ~Unwinder();

    /// It stops where an OpenMP runtime, or our start of a thread, calls the program. So all threads of a team have the
    /// same stacks. It also leaves out the C library's frames above main. If it `looks_for_mpi`, it also stops at our
    /// stub of an MPI function.
    [[nodiscard]] UnwoundStack unwind(const ThreadSnapshot& snapshot, bool looks_for_mpi = false);
    [[nodiscard]] CodeRange function_at(Location location);
    [[nodiscard]] const std::string& problem() const { return problem_; }

private:
    struct Remote;

    AddressSpace& space_;
    std::unique_ptr<Remote> remote_;
    std::string problem_;
};

}  // namespace likwid_auto::collector
