likwid_auto_test(preload_test LABEL programs LIBRARIES test_profiled
    SOURCES counters_test.cpp markers_test.cpp pinning_test.cpp regions_test.cpp waits_test.cpp)

foreach(compiler gcc clang)
    foreach(program regions waits pinning)
        likwid_auto_subject(preload_test ${program}_${compiler} ${compiler} programs/${program}.c -fopenmp -pthread)
    endforeach()
    likwid_auto_subject(preload_test plugin_${compiler} ${compiler} programs/plugin.c -fopenmp -shared -fPIC)
endforeach()
foreach(program regions waits)
    likwid_auto_subject(preload_test ${program}_gcc_libomp gcc programs/${program}.c
                        -fopenmp -Wl,--no-as-needed ${LLVM_OPENMP_LIBRARY} -Wl,--as-needed)
endforeach()
likwid_auto_subject(preload_test names_gcc g++ programs/names.cpp -fopenmp)
likwid_auto_subject(preload_test names_clang clang++ programs/names.cpp -fopenmp)
likwid_auto_subject(preload_test regions_static gcc programs/regions.c -fopenmp -l:libgomp.a -ldl -Wl,--as-needed)
likwid_auto_subject(preload_test legacy gcc programs/legacy.c -lgomp)
likwid_auto_subject(preload_test host gcc programs/host.c -pthread -ldl)
likwid_auto_subject(preload_test fortran_ours gfortran programs/fortran.f90 -fopenmp MARKERS)
likwid_auto_subject(preload_test iterative gcc programs/iterative.c -fopenmp -Wl,--as-needed MARKERS)
likwid_auto_subject(preload_test markers_ours gcc programs/markers.c -fopenmp MARKERS)

find_library(DEBIAN_LIKWID likwid PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
if(DEBIAN_LIKWID)
    likwid_auto_subject(preload_test markers_likwid gcc programs/markers.c
                        -fopenmp -DLIKWID_PERFMON -DWITH_LIKWID_H ${DEBIAN_LIKWID})
    likwid_auto_subject(preload_test fortran_likwid gfortran programs/fortran.f90 -fopenmp ${DEBIAN_LIKWID})
    likwid_auto_subject(preload_test likwid_reader gcc programs/likwid_reader.c -rdynamic ${DEBIAN_LIKWID})
endif()
