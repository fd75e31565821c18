// Another tool on MPI's profiling interface, as a site may preload one.
#include <stdio.h>

int PMPI_Finalize(void);

int MPI_Finalize(void) {
    fputs("the other tool ran\n", stdout);
    return PMPI_Finalize();
}
