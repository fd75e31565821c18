# What every target of the project shares: include root, warnings and sanitizers.
add_library(likwid_auto_options INTERFACE)
target_include_directories(likwid_auto_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(likwid_auto_options INTERFACE LIKWID_AUTO_VERSION="${PROJECT_VERSION}"
                           LIKWID_AUTO_BUNDLE_PREFIX="${LIKWID_AUTO_BUNDLE_PREFIX}")
target_compile_options(likwid_auto_options INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wconversion>"
    "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${LIKWID_AUTO_WERROR}>>:-Werror>")
target_link_options(likwid_auto_options INTERFACE -Wl,--as-needed -Wl,--gc-sections)
# GCC takes a source file that a unit includes for a header.
set(unity_options $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
if(CMAKE_UNITY_BUILD)
    target_compile_options(likwid_auto_options INTERFACE ${unity_options})
endif()
if(LIKWID_AUTO_SANITIZE)
    target_compile_options(likwid_auto_options INTERFACE -fsanitize=${LIKWID_AUTO_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(likwid_auto_options INTERFACE -fsanitize=${LIKWID_AUTO_SANITIZE} -fuse-ld=gold)  # It is faster.
else()
    target_compile_options(likwid_auto_options INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:-ffunction-sections;-fdata-sections>")
endif()

# likwid_auto_library(NAME PATTERN...): an internal static library of the matching files, whose symbols stay hidden.
function(likwid_auto_library name)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC likwid_auto_options)
    set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# likwid_auto_precompile(NAME): reads the usual headers once for a target of many files. It saves a quarter of the time.
function(likwid_auto_precompile name)
    if(NOT CMAKE_UNITY_BUILD)
        target_precompile_headers(${name} PRIVATE <algorithm> <cmath> <filesystem> <functional> <map> <memory>
                                  <optional> <ostream> <set> <span> <string> <vector> <fmt/format.h>)
    endif()
endfunction()

# likwid_auto_batch(NAME): compiles a tool's files in batches, since they share most of their templates. That halves
# the time. It is not for a library of which some programs need only a part.
function(likwid_auto_batch name)
    if(NOT CMAKE_UNITY_BUILD)
        set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
        target_compile_options(${name} PRIVATE ${unity_options})
    endif()
endfunction()

# For code that runs inside the application. Its exceptions and cancellations unwind through our frames, which must
# then hold nothing to run. -Wextra is named here so that CMake puts it first: Clang lets the later option win.
set(in_application_options -fno-exceptions -fno-rtti -fno-plt -Wextra -Wno-missing-field-initializers)
