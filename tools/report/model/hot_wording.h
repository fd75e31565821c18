// Hot spots in words, for the human-readable outputs.
#pragma once

#include "tools/report/model/model.h"

namespace likwid_auto::report {

/// Short, and with its library if that is one: "sin (libm)".
[[nodiscard]] std::string function_text(const Frame& function);
/// "flux.c:12".
[[nodiscard]] std::string line_text(const Frame& frame);
/// "flux.c:12", "flux.c:12 in limit" for an inlined function, or "called at flux.c:12".
[[nodiscard]] std::string line_text(const MergedSamples& samples, const HotSpot& spot, const HotLine& line);
/// Its hottest line, "under solve" for a function that has only a caller, or empty.
[[nodiscard]] std::string where_text(const MergedSamples& samples, const HotSpot& spot);
/// For a sentence: "flux (flux.c:12)", "limit (flux.c:12), inlined in flux", or "sin (libm), called by flux
/// (flux.c:12)".
[[nodiscard]] std::string spot_text(const MergedSamples& samples, const HotSpot& spot);
/// Of its hottest loop. Null if it has none, or too few samples in it.
[[nodiscard]] const profile::Loop* hottest_loop(const MergedSamples& samples, const HotSpot& spot);
/// Of that loop: "scalar", "256-bit, FMA" or "128-bit and scalar". Empty if it has no floating-point arithmetic.
[[nodiscard]] std::string loop_text(const MergedSamples& samples, const HotSpot& spot);
/// In whole percent, without the sign: "~74" or "<1".
[[nodiscard]] std::string estimate_text(double share);

}  // namespace likwid_auto::report
