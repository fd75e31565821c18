# LIKWID's C API. It is apart from the preloaded library, which must not hand these layouts to another version.
file(GLOB api_sources CONFIGURE_DEPENDS *.cpp)
add_library(likwid_auto_api_objects OBJECT ${api_sources})
likwid_auto_precompile(likwid_auto_api_objects)
target_link_libraries(likwid_auto_api_objects PUBLIC likwid_auto_counting)
set_target_properties(likwid_auto_api_objects PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

function(add_c_api target)
    target_link_libraries(${target} PRIVATE likwid_auto_api_objects)
    # Its calls of its own functions must not reach a real LIKWID in the same process.
    target_link_options(${target} PRIVATE
        -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete,-Bsymbolic-functions)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endfunction()

add_library(likwid_auto_api SHARED)
add_c_api(likwid_auto_api)
target_include_directories(likwid_auto_api INTERFACE ${PROJECT_SOURCE_DIR}/include/likwid-auto)
install(TARGETS likwid_auto_api LIBRARY DESTINATION lib)

# The opt-in folder. Each library there has one of LIKWID's SONAMEs and is an ELF filter on liblikwid_auto.so: the
# loader puts that in the filter's place in the search order, ahead of libc and the OpenMP runtime, as its hooks need.
set(compat_directory ${PROJECT_BINARY_DIR}/lib/likwid-auto)
add_library(likwid_auto_marker_names OBJECT marker_names.c)
add_custom_target(likwid_auto_compat)
foreach(minor 2 3 4 5)
    set(target likwid_auto_compat_5_${minor})
    add_library(${target} SHARED $<TARGET_OBJECTS:likwid_auto_marker_names>)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME likwid SUFFIX .so.5.${minor} LIBRARY_OUTPUT_DIRECTORY ${compat_directory}
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..:$ORIGIN/../..")
    target_link_options(${target} PRIVATE -Wl,--filter=liblikwid_auto.so)
    add_dependencies(likwid_auto_compat ${target})
    install(TARGETS ${target} LIBRARY DESTINATION lib/likwid-auto)
endforeach()
add_c_api(likwid_auto_compat_5_5)  # The older versions have other layouts, so they get the markers only.

# The folder is also a prefix like LIKWID's, for PATH, find_package(LIKWID) and build scripts.
function(add_compat_link name target)
    get_filename_component(folder ${name} DIRECTORY)
    file(MAKE_DIRECTORY ${compat_directory}/${folder})
    file(CREATE_LINK ${target} ${compat_directory}/${name} SYMBOLIC)
    install(FILES ${compat_directory}/${name} DESTINATION lib/likwid-auto/${folder})
endfunction()
add_compat_link(liblikwid.so liblikwid.so.5.5)
add_compat_link(lib/liblikwid.so liblikwid.so.5.5)
add_compat_link(lib/liblikwid.so.5.5 ../liblikwid.so.5.5)
add_compat_link(include ../../include/likwid-auto)
add_compat_link(bin/likwid-perfctr ../../../bin/likwid-auto)
add_compat_link(bin/likwid-pin ../../../bin/likwid-auto)

# Headers and package files, in the build tree too.
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/likwid-auto/*.h)
foreach(header IN LISTS public_headers)
    get_filename_component(name ${header} NAME)
    configure_file(${header} ${PROJECT_BINARY_DIR}/include/likwid-auto/${name} COPYONLY)
endforeach()
install(FILES ${public_headers} DESTINATION include/likwid-auto)

configure_file(likwid-auto.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/likwid-auto.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/likwid-auto.pc DESTINATION lib/pkgconfig)

include(CMakePackageConfigHelpers)
set(package_directory ${PROJECT_BINARY_DIR}/lib/cmake/likwid-auto)
configure_file(likwid-auto-config.cmake ${package_directory}/likwid-auto-config.cmake COPYONLY)
write_basic_package_version_file(${package_directory}/likwid-auto-config-version.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${package_directory} DESTINATION lib/cmake)

set(package_directory ${compat_directory}/lib/cmake/likwid)
configure_file(likwid-config.cmake ${package_directory}/likwid-config.cmake COPYONLY)
write_basic_package_version_file(${package_directory}/likwid-config-version.cmake VERSION 5.5.0 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${package_directory} DESTINATION lib/likwid-auto/lib/cmake)
