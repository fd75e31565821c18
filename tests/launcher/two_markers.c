/* Two markers, with 2,000 and 1,000 page faults. */
#include <likwid-marker.h>

#include "tests/support/subject.h"

int main(void) {
    LIKWID_MARKER_INIT;
    LIKWID_MARKER_START("plain");
    touch_pages(2000);
    LIKWID_MARKER_STOP("plain");
    LIKWID_MARKER_START("tuned");
    touch_pages(1000);
    LIKWID_MARKER_STOP("tuned");
    LIKWID_MARKER_CLOSE;
    return 0;
}
