/* Asks the perfmon_* functions about its own markers, as pylikwid does, and prints the answers. */
#include <likwid.h>
#include <stdio.h>

#include "tests/support/subject.h"

int main(void) {
    likwid_markerInit();
    for (int pages = 1000; pages <= 2000; pages += 1000) {
        likwid_markerStartRegion("step");
        touch_pages(pages);
        likwid_markerStopRegion("step");
    }
    const int group = perfmon_getIdOfActiveGroup();
    printf("group %d with %d events\n", group, perfmon_getNumberOfEvents(group));
    printf("%s: %.0f last, %.0f in all\n", perfmon_getEventName(group, 1), perfmon_getLastResult(group, 1, 0),
           perfmon_getResult(group, 1, 0));
    likwid_markerClose();
    const int regions = perfmon_readMarkerFile(getenv("LIKWID_FILEPATH"));
    printf("%d region %s with %d calls\n", regions, perfmon_getTagOfRegion(0), perfmon_getCountOfRegion(0, 0));
    return 0;
}
