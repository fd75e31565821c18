// The placeholders of the `output` setting.
#pragma once

#include <climits>
#include <string_view>

#include "core/base/text_buffer.h"

namespace likwid_auto::core {

inline constexpr std::string_view default_output = "likwid-auto-%e-%h-%p.txt";

struct OutputFacts {
    std::string_view program;
    std::string_view host;
    int pid = 0;
    int rank = -1;  // -1 outside MPI and Slurm.
    std::string_view job;
};

using PathBuffer = TextBuffer<PATH_MAX - 1>;

/// Appends `pattern` with its placeholders filled in; unknown facts become X, as in LIKWID. A rank gets a suffix
/// unless the pattern tells ranks apart already.
void expand_output_name(std::string_view pattern, const OutputFacts& facts, PathBuffer& path) noexcept;

}  // namespace likwid_auto::core
