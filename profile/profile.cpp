#include "profile/profile.h"

#include <functional>
#include <tuple>

namespace likwid_auto::profile {

std::vector<Construct> merged(std::vector<Construct> constructs) {
    const auto identity = [](const Construct& one) { return std::tie(one.kind, one.file, one.line, one.name); };
    std::ranges::stable_sort(constructs, {}, identity);
    std::vector<Construct> sums;
    for (Construct& construct : constructs) {
        if (!sums.empty() && identity(sums.back()) == identity(construct)) {
            sums.back().add(construct);
        } else {
            sums.push_back(std::move(construct));
        }
    }
    std::ranges::stable_sort(sums, std::greater{}, &Construct::time_s);
    return sums;
}

}  // namespace likwid_auto::profile
