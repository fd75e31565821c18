likwid_auto_test(annotations_test LABEL programs LIBRARIES test_profiled nlohmann_json::nlohmann_json DEPENDS likwid-auto
                 SOURCES annotations_test.cpp)

likwid_auto_subject(annotations_test kokkos_host_gcc g++ programs/kokkos_host.cpp -fopenmp -ldl)
likwid_auto_subject(annotations_test kokkos_host_clang clang++ programs/kokkos_host.cpp -fopenmp -ldl)
likwid_auto_subject(annotations_test kokkos_tool.so gcc programs/kokkos_tool.c -shared -fPIC)
likwid_auto_subject(annotations_test early_getenv.so gcc programs/early_getenv.c -shared -fPIC -Wl,-z,now)

find_path(KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
find_library(KOKKOS_LIBRARY trilinos_kokkoscore)
if(KOKKOS_INCLUDE_DIR AND KOKKOS_LIBRARY)
    likwid_auto_subject(annotations_test kokkos_serial g++ programs/kokkos_serial.cpp -O1 -isystem ${KOKKOS_INCLUDE_DIR} ${KOKKOS_LIBRARY})
endif()

find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(NVTX_INCLUDE_DIR)
    likwid_auto_subject(annotations_test nvtx gcc programs/nvtx.c -isystem ${NVTX_INCLUDE_DIR} -pthread -ldl)
endif()
