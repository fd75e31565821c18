#include "core/record/output_name.h"

namespace likwid_auto::core {
namespace {

/// Slashes and control characters become '_', so that a value cannot lead into another directory.
void append_fact(PathBuffer& path, std::string_view fact) noexcept {
    if (fact.empty()) path << 'X';
    for (const char letter : fact) path << (letter == '/' || is_control(letter) ? '_' : letter);
}

}  // namespace

void expand_output_name(std::string_view pattern, const OutputFacts& facts, PathBuffer& path) noexcept {
    bool tells_ranks_apart = false;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (pattern[i] != '%' || i + 1 == pattern.size()) {
            path << pattern[i];
            continue;
        }
        const char placeholder = pattern[++i];
        tells_ranks_apart = tells_ranks_apart || placeholder == 'p' || placeholder == 'r';
        switch (placeholder) {
            case 'e': append_fact(path, facts.program); break;
            case 'h': append_fact(path, facts.host); break;
            case 'j': append_fact(path, facts.job); break;
            case 'p': path << facts.pid; break;
            case 'r': facts.rank < 0 ? path << 'X' : path << facts.rank; break;
            case '%': path << '%'; break;
            default: path << '%' << placeholder;
        }
    }
    if (facts.rank >= 0 && !tells_ranks_apart) path << ".rank" << facts.rank;
}

}  // namespace likwid_auto::core
