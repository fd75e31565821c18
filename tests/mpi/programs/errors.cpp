// Calls that fail, with an error code and with an exception. It compiles only if our table agrees with mpi.h.
#include <mpi.h>
#include <unistd.h>

#include <cstdio>

namespace {

template <typename... Arguments>
constexpr int arity(int (*)(Arguments...)) {
    return sizeof...(Arguments);
}

#define MPI_PLAIN(name, lower, arguments, ...) static_assert(arity(PMPI_##name) == (arguments), #name);
#define MPI_LARGE MPI_PLAIN
#include "core/model/mpi_functions.inc"

void raise_error(MPI_Comm*, int* code, ...) { throw *code; }  // NOLINT(cert-dcl50-cpp): MPI's type.

}  // namespace

int main() {
    int value = 0;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    std::printf("%d", static_cast<int>(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD) != MPI_SUCCESS));
    std::printf("%d", static_cast<int>(MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_NULL) != MPI_SUCCESS));

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(raise_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Ssend(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    } catch (int) {
        std::printf(" caught\n");
    }
    usleep(300'000);
    for (int i = 0; i < 3; ++i) MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
