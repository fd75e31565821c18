# What the emulated machine of scripts/test-arm64 runs. It is a project of its own, so that nothing else is built.
cmake_minimum_required(VERSION 3.20)
project(likwid-auto-arm64-test LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(BUILD_TESTING OFF CACHE BOOL "")
# One unit for each target builds faster. The code whose instructions are counted is compiled as in a release.
set(CMAKE_UNITY_BUILD ON)
add_subdirectory(../.. product EXCLUDE_FROM_ALL)
set_target_properties(likwid_auto likwid_auto_core likwid_auto_measuring PROPERTIES UNITY_BUILD OFF)
foreach(target likwid_auto_collecting likwid_auto_config likwid_auto_profile likwid_auto_inspect)
    target_compile_options(${target} PRIVATE -Og)
endforeach()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/product/bin)

find_package(OpenMP REQUIRED COMPONENTS C)
add_executable(known_count known_count.c)
target_link_libraries(known_count PRIVATE likwid_auto_options OpenMP::OpenMP_C)
add_dependencies(known_count likwid_auto likwid-auto-collector)

add_executable(mpi_host ../mpi/programs/probe.c)
add_library(mpi_stub MODULE ../mpi/programs/stub.c)
set_target_properties(mpi_stub PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/product/lib)
add_dependencies(mpi_host likwid_auto_mpi)

add_executable(check_counters check_counters.cpp)
target_link_libraries(check_counters PRIVATE likwid_auto_inspect)
