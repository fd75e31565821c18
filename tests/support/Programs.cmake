# Test subjects are built as users build theirs: by a plain command line, with GCC or Clang.
find_program(subject_compiler_gcc gcc REQUIRED)
find_program(subject_compiler_g++ g++ REQUIRED)
find_program(subject_compiler_gfortran gfortran REQUIRED)
find_program(subject_compiler_clang clang REQUIRED)
find_program(subject_compiler_clang++ clang++ REQUIRED)
# Debian has only the first name on the linker's path, and conda-forge only the second.
find_library(LLVM_OPENMP_LIBRARY NAMES libomp.so.5 libomp.so REQUIRED)
# conda-forge puts LLVM's omp.h before GCC's, whose locks are larger.
execute_process(COMMAND ${subject_compiler_gcc} -print-file-name=include OUTPUT_VARIABLE gcc_headers OUTPUT_STRIP_TRAILING_WHITESPACE)

# likwid_auto_subject(TEST OUTPUT COMPILER SOURCE [FLAG...]) builds tests/programs/OUTPUT before the target TEST.
# The flag MARKERS links it with our library.
function(likwid_auto_subject test output compiler source)
    set(flags ${ARGN})
    set(directory ${PROJECT_BINARY_DIR}/tests/programs)
    set(order_after)
    if(MARKERS IN_LIST flags)
        list(REMOVE_ITEM flags MARKERS)
        list(APPEND flags -DLIKWID_PERFMON -I${PROJECT_SOURCE_DIR}/include/likwid-auto -L${PROJECT_BINARY_DIR}/lib
             -Wl,-rpath,${PROJECT_BINARY_DIR}/lib -llikwid_auto)
        set(order_after likwid_auto)
    endif()
    set(headers)
    if(NOT source MATCHES "[.][fF]90$")
        list(APPEND flags -D_GNU_SOURCE -Wall -Wextra -Werror -MD -MF ${directory}/${output}.d)
        if(compiler MATCHES "^g")
            list(APPEND flags -Wno-deprecated-openmp)  # Users' programs still have the older spellings.
        endif()
        if(compiler STREQUAL gcc)
            list(APPEND flags -isystem ${gcc_headers})
        endif()
        set(headers DEPFILE ${directory}/${output}.d)
    endif()
    file(MAKE_DIRECTORY ${directory})
    add_custom_command(OUTPUT ${directory}/${output}
        COMMAND ${subject_compiler_${compiler}} -O2 -g -Wl,--build-id -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
                -o ${directory}/${output} ${flags}
        DEPENDS ${source} ${headers} WORKING_DIRECTORY ${directory} VERBATIM)
    add_custom_target(subject_${output} DEPENDS ${directory}/${output})
    if(order_after)
        add_dependencies(subject_${output} ${order_after})
    endif()
    add_dependencies(${test} subject_${output})
endfunction()
