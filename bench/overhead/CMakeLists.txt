find_package(OpenMP REQUIRED COMPONENTS C CXX)
find_library(PAPI_LIBRARY papi)

add_executable(calls_libgomp calls.cpp)
target_link_libraries(calls_libgomp PRIVATE likwid_auto_options benchmark::benchmark OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

add_custom_command(OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/calls_libomp DEPENDS calls.cpp VERBATIM
    COMMAND ${subject_compiler_clang++} -std=c++20 -O2 -fopenmp ${CMAKE_CURRENT_SOURCE_DIR}/calls.cpp -lbenchmark
            -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/calls_libomp)
add_custom_target(clang_calls DEPENDS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/calls_libomp)

add_executable(footprint footprint.c)
target_compile_options(footprint PRIVATE -g)
target_link_libraries(footprint PRIVATE likwid_auto_options OpenMP::OpenMP_C Threads::Threads)

add_executable(overheads driver.cpp)
target_link_libraries(overheads PRIVATE test_profiled fmt::fmt)
add_dependencies(overheads calls_libgomp clang_calls footprint)
add_dependencies(benchmarks overheads)

add_executable(grain_libgomp grain.c)
target_compile_options(grain_libgomp PRIVATE -g)
target_link_libraries(grain_libgomp PRIVATE likwid_auto_options OpenMP::OpenMP_C Threads::Threads)
add_custom_command(OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/grain_libomp DEPENDS grain.c VERBATIM
    COMMAND ${subject_compiler_clang} -O2 -g -fopenmp -pthread ${CMAKE_CURRENT_SOURCE_DIR}/grain.c
            -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/grain_libomp)
add_custom_target(clang_grain DEPENDS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/grain_libomp)

add_library(empty_tool MODULE empty_tool.c)
target_include_directories(empty_tool SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/preload/omp)
target_link_libraries(empty_tool PRIVATE likwid_auto_options)
set_target_properties(empty_tool PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(budget_bench budget.cpp)
target_link_libraries(budget_bench PRIVATE test_profiled fmt::fmt)
add_dependencies(budget_bench grain_libgomp clang_grain empty_tool)
add_dependencies(benchmarks budget_bench)

if(PAPI_LIBRARY)
    add_executable(papi_pair papi_pair.cpp)
    target_link_libraries(papi_pair PRIVATE likwid_auto_options benchmark::benchmark ${PAPI_LIBRARY})
    set_target_properties(papi_pair PROPERTIES ENABLE_EXPORTS ON)
    add_dependencies(overheads papi_pair)
endif()
