// Has no MPI. Without arguments it looks for one, and otherwise it runs the plug-ins that they name, twice over.
#include <dlfcn.h>
#include <stdio.h>

int MPI_Initialized(int*) __attribute__((weak));
int MPI_Init(int*, char***) __attribute__((weak));

int main(int count, char** arguments) {
    if (count == 1)
        printf("%d %d %d\n", MPI_Initialized != NULL, MPI_Init != NULL, dlsym(RTLD_DEFAULT, "MPI_Barrier") != NULL);
    for (int round = 0; round < 2; ++round) {
        void* plugins[8];
        for (int i = 1; i < count; ++i) plugins[i] = dlopen(arguments[round == 0 ? i : count - i], RTLD_NOW);
        for (int i = 1; i < count; ++i) ((void (*)(void))dlsym(plugins[i], "run"))();
        for (int i = 1; i < count; ++i) dlclose(plugins[i]);
    }
    return 0;
}
