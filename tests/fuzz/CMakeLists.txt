# scripts/fuzz configures a build for this. Any other build only compiles the targets, so that they cannot rot.
option(LIKWID_AUTO_FUZZ "Link the libFuzzer targets; needs clang and -fsanitize=fuzzer-no-link" OFF)

add_library(fuzz_targets OBJECT targets.cpp)
target_link_libraries(fuzz_targets PUBLIC likwid_auto_config likwid_auto_profile made_record)
if(LIKWID_AUTO_FUZZ)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz_targets)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
