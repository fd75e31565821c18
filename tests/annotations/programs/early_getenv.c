// Calls getenv while the loader is still relocating, before it has come to the preloaded libraries.
#include <stdio.h>
#include <stdlib.h>

static void plain(void) { puts("resolved"); }
static void other(void) {}
static void (*resolve(void))(void) { return getenv("NO_SUCH_VARIABLE") == NULL ? plain : other; }
static void chosen(void) __attribute__((ifunc("resolve")));

__attribute__((constructor)) static void start(void) { chosen(); }
