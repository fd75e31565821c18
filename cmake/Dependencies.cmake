# Libraries of the tools. The preloaded library uses none of them.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
# hwloc's pkg-config file would also ask for libxml2's headers, which nothing here needs.
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)
add_library(hwloc::hwloc UNKNOWN IMPORTED)
set_target_properties(hwloc::hwloc PROPERTIES IMPORTED_LOCATION ${HWLOC_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${HWLOC_INCLUDE_DIR})
# libunwind is loaded on first use, like libpfm4 and Zydis below, so only its headers are needed.
find_path(UNWIND_INCLUDE_DIR libunwind-common.h REQUIRED)

# likwid_auto_optional(PART CONSEQUENCE CONDITION...) sets with_PART, or says in one line what the build will lack.
set(left_out)
function(likwid_auto_optional part consequence)
    if((${ARGN}) AND NOT part IN_LIST LIKWID_AUTO_WITHOUT)
        set(with_${part} ON PARENT_SCOPE)
    else()
        message(NOTICE "Building without ${part}: ${consequence}")
        set(left_out ${left_out} "${part}: ${consequence}" PARENT_SCOPE)
    endif()
endfunction()

find_path(PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h)
likwid_auto_optional(libpfm4 "events have only the names of perf and of the shipped tables" PFM_INCLUDE_DIR)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    find_path(ZYDIS_INCLUDE_DIR Zydis/Encoder.h)  # This header came with version 4.
    likwid_auto_optional(Zydis "the vector widths of hot loops are not known" ZYDIS_INCLUDE_DIR)
endif()

pkg_search_module(lua QUIET lua5.4 lua-5.4 lua)
likwid_auto_optional(Lua "there is no module for Lua 5.4" lua_FOUND AND lua_VERSION MATCHES "^5[.]4" AND NOT CMAKE_CROSSCOMPILING)

find_program(GFORTRAN gfortran)
likwid_auto_optional(Fortran "there is no likwid.mod, so compile include/likwid-auto/likwid.f90 with your program" GFORTRAN)

if(NOT CMAKE_CROSSCOMPILING AND NOT CUDA IN_LIST LIKWID_AUTO_WITHOUT)
    find_package(CUDAToolkit 12.8 QUIET)
endif()
if(CUDAToolkit_FOUND)
    set(cupti_extras ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
    find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_extras}/include)
    find_library(CUPTI_LIBRARY cupti HINTS ${CUDAToolkit_LIBRARY_DIR} ${cupti_extras}/lib64)
endif()
likwid_auto_optional(CUDA "GPU markers are not measured" CUDAToolkit_FOUND AND CUPTI_INCLUDE_DIR AND CUPTI_LIBRARY)
