// Finds the loops in a function's machine code, and says what floating-point arithmetic each does.
#pragma once

#include <map>

#include "profile/samples.h"
#include "tools/collector/symbols/instructions.h"

namespace likwid_auto::collector {

class FunctionLoops {
public:
    explicit FunctionLoops(std::vector<Instruction> code);

    /// The innermost loop with the instruction at that address, or null. Its compiler is not filled in.
    [[nodiscard]] const profile::Loop* loop_at(std::uint64_t address);

private:
    /// The instructions from `first` to the last jump back to it.
    struct Candidate {
        std::size_t first = 0;
        std::size_t last = 0;
        std::vector<bool> body{};  // Which of them lie on a way round. Empty until that is needed.
        profile::Loop loop{};
    };

    [[nodiscard]] std::optional<std::size_t> index_of(std::optional<std::uint64_t> address) const;
    void examine(Candidate& candidate) const;

    std::vector<Instruction> code_;
    std::vector<Candidate> candidates_;  // The shortest first.
};

}  // namespace likwid_auto::collector
