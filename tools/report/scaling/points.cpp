#include "tools/report/scaling/points.h"

namespace likwid_auto::report {
namespace {

/// The repeats of a row at one scale.
class Repeats {
public:
    explicit Repeats(std::vector<Timing> timings) : timings_(std::move(timings)) {
        std::ranges::sort(timings_, {}, &Timing::wall_s);
    }

    [[nodiscard]] std::size_t size() const { return timings_.size(); }
    [[nodiscard]] bool has_parts() const {
        return std::ranges::all_of(timings_, [](const Timing& one) { return one.parts_s.has_value(); });
    }

    /// Every figure comes from the one or two runs with the median time, so that the parts add up.
    [[nodiscard]] double median(auto figure) const {
        return (figure(timings_[(size() - 1) / 2]) + figure(timings_[size() / 2])) / 2;
    }

    [[nodiscard]] double spread(auto figure) const {
        const auto [least, most] = std::ranges::minmax_element(timings_, {}, figure);
        return figure(*most) - figure(*least);
    }

    [[nodiscard]] Point point() const {
        return {median(wall), timings_.front().wall_s, timings_.back().wall_s, timings_[size() / 2].is_off_cpu};
    }

    static double wall(const Timing& timing) { return timing.wall_s; }

private:
    std::vector<Timing> timings_;
};

/// `ideal` is the share of the base's time that perfect scaling would leave.
void compare(Point& point, const Repeats& own, const Repeats& base, double ideal) {
    // A few repeats can agree by chance, and one run has no spread at all.
    const double least_margin_s = (own.size() > 1 && base.size() > 1 ? 0.02 : 0.05) * point.wall_s;
    const auto loss = [&](auto figure) { return own.median(figure) - ideal * base.median(figure); };
    const auto margin = [&](auto figure) {
        return std::max(least_margin_s, own.spread(figure) + ideal * base.spread(figure));
    };
    if (point.wall_s > 0) point.speedup = base.median(Repeats::wall) / point.wall_s;
    point.lost_s = loss(Repeats::wall);
    point.margin_s = margin(Repeats::wall);
    if (!own.has_parts() || !base.has_parts()) return;
    PerCause& losses = point.causes_s.emplace();
    for (const CauseInfo& cause : causes) {
        const auto part = [&](const Timing& timing) { return (*timing.parts_s)[cause.id]; };
        losses[cause.id] = loss(part);
        if (point.lost_s > point.margin_s && losses[cause.id] > margin(part)) point.clear_causes.push_back(cause.id);
    }
    std::ranges::stable_sort(point.clear_causes, std::greater{}, [&](Cause cause) { return losses[cause]; });
}

}  // namespace

std::vector<std::optional<Point>> compare_scales(std::vector<std::vector<Timing>> timings,
                                                 std::span<const Scale> scales) {
    std::vector<std::optional<Point>> points(scales.size());
    const Repeats base(timings.front());
    for (std::size_t i = 0; i < scales.size(); ++i) {
        if (timings[i].empty()) continue;
        const Repeats own(std::move(timings[i]));
        points[i] = own.point();
        if (base.size() > 0)
            compare(*points[i], own, base, static_cast<double>(scales.front().size()) / scales[i].size());
    }
    return points;
}

}  // namespace likwid_auto::report
