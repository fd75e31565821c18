// Marks the few symbols that the preloaded library shows. preload/exports.map hides all others.
#pragma once

#define LIKWID_AUTO_EXPORT __attribute__((visibility("default")))
