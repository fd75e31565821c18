likwid_auto_library(likwid_auto_config machine/*.cpp settings/*.cpp events/*.cpp groups/*.cpp plan/*.cpp)
likwid_auto_precompile(likwid_auto_config)
target_link_libraries(likwid_auto_config PUBLIC likwid_auto_core likwid_auto_profile PRIVATE hwloc::hwloc PkgConfig::yaml)
if(with_libpfm4)
    target_include_directories(likwid_auto_config SYSTEM PRIVATE ${PFM_INCLUDE_DIR})
    target_compile_definitions(likwid_auto_config PUBLIC WITH_LIBPFM4)
endif()

file(GLOB_RECURSE event_data RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/data CONFIGURE_DEPENDS data/*)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/likwid-auto)  # A table that was deleted must not linger there.
foreach(file IN LISTS event_data)
    configure_file(data/${file} ${PROJECT_BINARY_DIR}/share/likwid-auto/${file} COPYONLY)
endforeach()
install(DIRECTORY data/ DESTINATION share/likwid-auto)
