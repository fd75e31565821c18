/* loading (LIBRARY FUNCTION)...: loads each library, calls the function, and unloads the library. It also deletes it.
 */
#include <dlfcn.h>

#include "tests/support/subject.h"

int main(int argc, char** argv) {
    for (int i = 1; i + 1 < argc; i += 2) {
        void* library = dlopen(argv[i], RTLD_NOW);
        REQUIRE(library);
        ((void (*)(void))dlsym(library, argv[i + 1]))();
        REQUIRE(dlclose(library) == 0 && unlink(argv[i]) == 0);
    }
    return 0;
}
