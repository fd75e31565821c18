# Each binding is built only where its toolchain is installed.

# A .mod file suits only the compiler that wrote it, so the source is installed beside it.
set(module_directory ${PROJECT_BINARY_DIR}/include/likwid-auto)
configure_file(fortran/likwid.f90 ${module_directory}/likwid.f90 COPYONLY)
install(FILES fortran/likwid.f90 DESTINATION include/likwid-auto)
if(with_Fortran)
    add_custom_command(OUTPUT ${module_directory}/likwid.mod
        COMMAND ${GFORTRAN} -fsyntax-only -std=f2008 -Wall -J ${module_directory} ${module_directory}/likwid.f90
        COMMAND ${CMAKE_COMMAND} -E touch ${module_directory}/likwid.mod
        DEPENDS ${module_directory}/likwid.f90)
    add_custom_target(likwid_auto_fortran ALL DEPENDS ${module_directory}/likwid.mod)
    install(FILES ${module_directory}/likwid.mod DESTINATION include/likwid-auto)
endif()

if(with_Lua)
    add_library(likwid_auto_lua MODULE lua/module.c lua/tables.c)
    target_include_directories(likwid_auto_lua SYSTEM PRIVATE ${lua_INCLUDE_DIRS})
    target_link_libraries(likwid_auto_lua PRIVATE likwid_auto_api likwid_auto_options)
    set_target_properties(likwid_auto_lua PROPERTIES
        PREFIX "" OUTPUT_NAME likwid_auto LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4
        C_VISIBILITY_PRESET hidden BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../..")
    install(TARGETS likwid_auto_lua LIBRARY DESTINATION lib/lua/5.4)
endif()
