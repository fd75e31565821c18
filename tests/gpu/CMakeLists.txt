likwid_auto_test(gpu_accounts_test LABEL unit SOURCES accounts_test.cpp LIBRARIES likwid_auto_gpu)

add_executable(script_subject script_subject.cpp)
target_compile_options(script_subject PRIVATE -O0)
target_link_libraries(script_subject PRIVATE likwid_auto_options likwid_auto Threads::Threads ${CMAKE_DL_LIBS})
likwid_auto_test(gpu_test LABEL gpu SOURCES device_test.cpp stand_in_test.cpp LIBRARIES test_profiled
                 DEPENDS script_subject)
if(NOT TARGET likwid_auto_cuda)
    return()
endif()

# One library under the names of the driver, CUPTI and NVML.
get_target_property(cuda_major likwid_auto_cupti_headers CUDA_MAJOR)
set(stand_in_directory ${PROJECT_BINARY_DIR}/tests/stand-in)
add_library(gpu_stand_in MODULE stand_in.cpp)
target_compile_options(gpu_stand_in PRIVATE -O0)
target_link_libraries(gpu_stand_in PRIVATE likwid_auto_core likwid_auto_cupti_headers Threads::Threads)
set_target_properties(gpu_stand_in PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${stand_in_directory})
file(MAKE_DIRECTORY ${stand_in_directory})
foreach(name libcupti.so.${cuda_major} libnvidia-ml.so.1)
    file(CREATE_LINK libcuda.so.1 ${stand_in_directory}/${name} SYMBOLIC)
endforeach()

likwid_auto_subject(gpu_test gpu_markers_fortran gfortran markers.f90 MARKERS -I${PROJECT_BINARY_DIR}/include/likwid-auto)
likwid_auto_cuda_program(device_subject device_subject.cu)
add_dependencies(gpu_test gpu_stand_in device_subject_program saxpy_program)
add_dependencies(subject_gpu_markers_fortran likwid_auto_fortran)
