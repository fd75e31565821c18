// The boundary between the plug-in and its callers: the application, CUPTI and the C library.
#pragma once

#include <exception>
#include <utility>

namespace likwid_auto::gpu {

/// True while this thread runs the plug-in's code, and so may hold one of its locks.
inline constinit thread_local bool in_plugin = false;

/// Runs `step`, and returns false if that ran out of memory. No exception may reach the caller's frames.
template <typename Step>
bool guarded(Step&& step) noexcept {
    const bool was_inside = std::exchange(in_plugin, true);
    bool finished = true;
    try {
        step();
    } catch (const std::exception&) {
        finished = false;
    }
    in_plugin = was_inside;
    return finished;
}

}  // namespace likwid_auto::gpu
