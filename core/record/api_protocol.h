// What liblikwid_auto.so exports for our C API library. No public header has these.
#pragma once

extern "C" {

/// The markers' active group, or -1 before measuring has begun.
[[gnu::visibility("default")]] int likwid_auto_marker_group();

/// Writes the events of a thread's finished marker calls, or of only its last one, and returns how many it wrote.
[[gnu::visibility("default")]] int likwid_auto_marker_counts(int group, int thread, bool last_only, double* events,
                                                             int capacity, double* seconds);

/// Whether one of the program's markers has this tag in a marker file.
[[gnu::visibility("default")]] bool likwid_auto_is_marker(const char* tag);
}
