// A Kokkos tool of the user's.
#include <stdio.h>

void kokkosp_push_profile_region(const char* name) { printf("their tool sees %s\n", name); }
