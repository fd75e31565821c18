likwid_auto_test(job_test LABEL unit SOURCES job_test.cpp LIBRARIES report_test_support)

likwid_auto_test(mpi_test LABEL programs LIBRARIES test_profiled nlohmann_json::nlohmann_json DEPENDS likwid-auto likwid_auto_mpi
                 SOURCES calls_test.cpp harmless_test.cpp late_rank_test.cpp)

foreach(mpi openmpi mpich)
    foreach(compiler mpicc mpicxx mpif90)
        find_program(subject_compiler_${compiler}.${mpi} ${compiler}.${mpi} NO_CACHE)
    endforeach()
    if(NOT subject_compiler_mpicc.${mpi})
        continue()
    endif()
    # GCC takes MPICH's MPI_STATUSES_IGNORE for an array without elements.
    likwid_auto_subject(mpi_test mpi_calls_${mpi} mpicc.${mpi} programs/calls.c -Wno-stringop-overflow)
    likwid_auto_subject(mpi_test mpi_late_${mpi} mpicc.${mpi} programs/late.c -fopenmp -pthread MARKERS)
    likwid_auto_subject(mpi_test mpi_errors_${mpi} mpicxx.${mpi} programs/errors.cpp -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
    foreach(binding MPIF_H USE_MPI USE_MPI_F08)
        likwid_auto_subject(mpi_test mpi_${binding}_${mpi} mpif90.${mpi} programs/bindings.F90 -D${binding} -fallow-argument-mismatch -w)
    endforeach()
endforeach()

foreach(number 1 2)
    likwid_auto_subject(mpi_test mpi_stub_${number}.so gcc programs/stub.c -shared -fPIC -DNUMBER=${number})
endforeach()
likwid_auto_subject(mpi_test mpi_probe gcc programs/probe.c -ldl)
likwid_auto_subject(mpi_test mpi_other_tool.so gcc programs/other_tool.c -shared -fPIC)
