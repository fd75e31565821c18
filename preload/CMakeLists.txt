# omp-tools.h sits among Clang's own headers, which must not get on GCC's path, so it is copied out.
file(GLOB clang_header_directories /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
find_file(OMP_TOOLS_HEADER omp-tools.h HINTS ${clang_header_directories} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
configure_file(${OMP_TOOLS_HEADER} ${CMAKE_CURRENT_BINARY_DIR}/omp/omp-tools.h COPYONLY)

file(GLOB hooks CONFIGURE_DEPENDS libc/*.cpp libc/*.S openmp/*.cpp openmp/*.S likwid/*.cpp mpi/*.cpp
     annotations/*.cpp ../ompt/*.cpp)
add_library(likwid_auto SHARED ${hooks})
target_include_directories(likwid_auto SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/omp)
target_include_directories(likwid_auto INTERFACE ${PROJECT_SOURCE_DIR}/include/likwid-auto)
target_link_libraries(likwid_auto PRIVATE likwid_auto_measuring ${CMAKE_DL_LIBS})
target_compile_options(likwid_auto PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${in_application_options}>")
set_target_properties(likwid_auto PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# It needs glibc and nothing else, since any other library could clash with the application's copy. It is bound at
# once, because lazy binding needs more stack than a small thread has, and it stays loaded for its exit handlers.
target_link_options(likwid_auto PRIVATE -static-libstdc++ -static-libgcc
    -Wl,--exclude-libs,ALL,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,now,-z,nodelete,-z,defs)
# Only code that the linker drops calls these. They would still make every process load libm, which takes 0.1 ms.
target_link_options(likwid_auto PRIVATE -Wl,--wrap=fegetround,--wrap=fesetround)

# The second preload. Its symbols would make a program without MPI believe that it has one, so they stay out of the first.
add_library(likwid_auto_mpi SHARED mpi/stubs/stubs.S mpi/stubs/next.cpp)
target_link_libraries(likwid_auto_mpi PRIVATE likwid_auto_options likwid_auto ${CMAKE_DL_LIBS})
target_link_options(likwid_auto_mpi PRIVATE -Wl,-z,now,-z,nodelete,-z,defs)
set_target_properties(likwid_auto_mpi PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

install(TARGETS likwid_auto likwid_auto_mpi LIBRARY DESTINATION lib)
