cmake_minimum_required(VERSION 3.20)
project(likwid-auto VERSION 0.2.0 LANGUAGES C CXX ASM
        DESCRIPTION "Profiler for OpenMP regions and threads that needs no code change")

option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
option(LIKWID_AUTO_WERROR "Treat warnings as errors" ON)
set(LIKWID_AUTO_WITHOUT "" CACHE STRING "Optional parts to leave out even if found: libpfm4;Zydis;Lua;Fortran;CUDA")
set(LIKWID_AUTO_BUNDLE_PREFIX "" CACHE STRING "What scripts/package puts before the names of bundled libraries and symbols")
set(LIKWID_AUTO_SANITIZE "" CACHE STRING "Sanitizers for the unit tests, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # Where a unity build is asked for, a target is one unit.

# The parts find each other by relative paths, so the build tree has the layout of an installed one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

foreach(part core support profile config counting preload tools/report tools/collector tools/run api bindings gpu)
    add_subdirectory(${part})
endforeach()

if(BUILD_TESTING)
    enable_testing()
    foreach(part examples tests bench)
        add_subdirectory(${part})
    endforeach()
endif()

include(cmake/Packaging.cmake)
