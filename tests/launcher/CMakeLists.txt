# One program, linked in the ways that the launcher must tell apart.
foreach(variant shared static static_runtime)
    add_executable(launched_${variant} launched.c)
    target_compile_options(launched_${variant} PRIVATE -g -fopenmp)
    target_link_options(launched_${variant} PRIVATE -fopenmp)
endforeach()
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # libgomp.a mentions dlopen, about which the linker warns in a static program.
    target_link_options(launched_static PRIVATE -static -Wl,--no-warnings)
    set_property(TARGET launched_static_runtime PROPERTY LINK_OPTIONS "")
    target_link_libraries(launched_static_runtime PRIVATE -l:libgomp.a Threads::Threads ${CMAKE_DL_LIBS})
    set(static_runtime 1)
else()
    set(static_runtime 0)
endif()

likwid_auto_test(launcher_test LABEL launcher SOURCES questions_test.cpp run_test.cpp stand_in_test.cpp
    LIBRARIES likwid_auto_config likwid_auto_profile test_profiled
    DEPENDS likwid-auto likwid_auto likwid-auto-collector launched_shared launched_static launched_static_runtime)
likwid_auto_subject(launcher_test two_markers gcc two_markers.c MARKERS)
target_compile_definitions(launcher_test PRIVATE HAVE_STATIC_OPENMP=${static_runtime})
