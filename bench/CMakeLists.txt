find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

# Benchmarks are built on request: cmake --build build --target benchmarks
add_custom_target(benchmarks)
foreach(part overhead sampling mpi listeners report gpu)
    add_subdirectory(${part} EXCLUDE_FROM_ALL)
endforeach()
