// likwid-auto --check and --check --measure, without the rest of the launcher, which is slow to cross-build.
#include "tools/run/inspect/counter_commands.h"

int main() { return likwid_auto::run::check_machine() + likwid_auto::run::measure_kernels({"OS", "CPI"}); }
