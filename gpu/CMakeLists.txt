# The accounting needs no CUDA, so it is built and tested everywhere. It runs inside the application, where fmt's
# shared library would bring libstdc++ with it.
likwid_auto_library(likwid_auto_gpu accounts.cpp busy_time.cpp energy_curve.cpp selection.cpp tally.cpp)
target_link_libraries(likwid_auto_gpu PUBLIC likwid_auto_core likwid_auto_text fmt::fmt-header-only)

if(NOT with_CUDA)
    return()
endif()
message(STATUS "Building the plug-in for GPU markers with CUDA ${CUDAToolkit_VERSION}")

add_library(likwid_auto_cupti_headers INTERFACE)
target_include_directories(likwid_auto_cupti_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS} ${CUPTI_INCLUDE_DIR})
target_compile_definitions(likwid_auto_cupti_headers INTERFACE CUPTI_SONAME="libcupti.so.${CUDAToolkit_VERSION_MAJOR}")
set_target_properties(likwid_auto_cupti_headers PROPERTIES CUDA_MAJOR ${CUDAToolkit_VERSION_MAJOR})

# Like the preloaded library, it needs glibc only. Its run path is where it looks for CUPTI after LD_LIBRARY_PATH.
add_library(likwid_auto_cuda MODULE energy_meter.cpp plugin.cpp records.cpp tracer.cpp)
target_link_libraries(likwid_auto_cuda PRIVATE likwid_auto_gpu likwid_auto_cupti_headers Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(likwid_auto_cuda PRIVATE -static-libstdc++ -static-libgcc
    -Wl,--exclude-libs,ALL,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--enable-new-dtags,-z,nodelete,-z,defs)
get_filename_component(cupti_directory ${CUPTI_LIBRARY} DIRECTORY)
set_target_properties(likwid_auto_cuda PROPERTIES PREFIX "" OUTPUT_NAME cuda
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/likwid-auto
    INSTALL_RPATH ${cupti_directory} BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS likwid_auto_cuda LIBRARY DESTINATION lib/likwid-auto)

# likwid_auto_cuda_program(NAME SOURCE [FLAG...]) builds a marked program as a user would, in the current runtime
# directory. The target NAME_program stands for it.
function(likwid_auto_cuda_program name source)
    set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
    add_custom_command(OUTPUT ${output}
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O2 -DLIKWID_NVMON -I${PROJECT_SOURCE_DIR}/include/likwid-auto
                -I${PROJECT_SOURCE_DIR} -MD -MF ${output}.d ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
                -L${PROJECT_BINARY_DIR}/lib -Xlinker -rpath=${PROJECT_BINARY_DIR}/lib -llikwid_auto ${ARGN}
        DEPENDS ${source} DEPFILE ${output}.d VERBATIM)
    add_custom_target(${name}_program ALL DEPENDS ${output})
    add_dependencies(${name}_program likwid_auto likwid_auto_cuda)
endfunction()
