likwid_auto_test(breakdown_test LABEL programs LIBRARIES test_profiled nlohmann_json::nlohmann_json
    SOURCES blocking_test.cpp constructs_test.cpp wall_time_test.cpp)

foreach(compiler gcc clang)
    likwid_auto_subject(breakdown_test constructs_${compiler} ${compiler} programs/constructs.c -fopenmp)
    likwid_auto_subject(breakdown_test wall_time_${compiler} ${compiler} programs/wall_time.c -fopenmp -pthread MARKERS)
endforeach()
likwid_auto_subject(breakdown_test constructs_gcc_libomp gcc programs/constructs.c
                    -fopenmp -Wl,--no-as-needed ${LLVM_OPENMP_LIBRARY} -Wl,--as-needed)
likwid_auto_subject(breakdown_test constructs_fortran gfortran programs/constructs.f90 -fopenmp)
likwid_auto_subject(breakdown_test callables_gcc g++ programs/callables.cpp -fopenmp -pthread)
likwid_auto_subject(breakdown_test callables_clang clang++ programs/callables.cpp -fopenmp -pthread)
likwid_auto_subject(breakdown_test blocking gcc programs/blocking.c -pthread -ldl)
likwid_auto_subject(breakdown_test blocking_own_malloc gcc programs/blocking.c -pthread -ldl -DOWN_MALLOC)
likwid_auto_subject(breakdown_test early_thread.so gcc programs/early_thread.c -pthread -shared -fPIC)
