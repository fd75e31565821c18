find_package(GTest REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

likwid_auto_library(test_support support/command.cpp)
target_compile_definitions(test_support PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
likwid_auto_library(test_browser support/browser.cpp)
target_link_libraries(test_browser PUBLIC test_support nlohmann_json::nlohmann_json)
target_compile_options(test_browser PRIVATE -O0)
likwid_auto_library(test_profiled support/profiled.cpp)
target_link_libraries(test_profiled PUBLIC test_support PRIVATE likwid_auto_core nlohmann_json::nlohmann_json)
add_dependencies(test_profiled likwid_auto likwid-auto-collector likwid-auto-report)
include(support/Programs.cmake)

# The headers that nearly every test reads, compiled once.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(test_headers PRIVATE likwid_auto_options GTest::gmock nlohmann_json::nlohmann_json)
target_compile_options(test_headers PRIVATE -O0 -fPIC)
target_precompile_headers(test_headers PRIVATE <gmock/gmock.h> <nlohmann/json.hpp> <filesystem> <fstream>
                          <random> <span> <thread>)

# likwid_auto_test(NAME LABEL label [AS_ONE] SOURCES file... [LIBRARIES target...] [DEPENDS target...])
# Label "unit" is for tests that start none of our programs: those also run under the sanitizers.
# With AS_ONE, all cases run in one process, and so can share a browser.
function(likwid_auto_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "AS_ONE" "LABEL" "SOURCES;LIBRARIES;DEPENDS")
    add_executable(${name} ${arg_SOURCES})
    target_compile_options(${name} PRIVATE -O0 -fPIC)  # Optimising GoogleTest's macros doubles the build time.
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON POSITION_INDEPENDENT_CODE OFF)
    target_precompile_headers(${name} REUSE_FROM test_headers)
    target_link_libraries(${name} PRIVATE test_support GTest::gmock GTest::gtest_main ${arg_LIBRARIES})
    if(arg_DEPENDS)
        add_dependencies(${name} ${arg_DEPENDS})
    endif()
    if(arg_LABEL STREQUAL "unit")
        add_dependencies(unit_tests ${name})
    endif()
    if(arg_AS_ONE)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600 SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests.*SKIPPED")
        return()
    endif()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                         PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600)
endfunction()
add_custom_target(unit_tests)

foreach(part core collector config events text profile report page corpus golden launcher preload breakdown sampling budget timeline mpi annotations safety listeners api gpu schemas installing structure fuzz)
    add_subdirectory(${part})
endforeach()
