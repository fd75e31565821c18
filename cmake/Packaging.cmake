# What is installed beside the programs, and what `cpack` makes of it. scripts/package makes the portable tarball.
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md DESTINATION share/doc/likwid-auto)
install(DIRECTORY docs examples DESTINATION share/doc/likwid-auto PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY schemas DESTINATION share/doc/likwid-auto)

set(module_file share/modulefiles/likwid-auto/${PROJECT_VERSION})
configure_file(packaging/modulefile.in ${module_file} @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/${module_file} DESTINATION share/modulefiles/likwid-auto)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The likwid-auto authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION
    "Preload one library to pin a program's threads and to time and count each OpenMP region, thread and marker.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
# These are loaded on first use, so dpkg-shlibdeps misses them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libmuparser2v5, libunwind8")
if(with_libpfm4)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libpfm4")
endif()
if(with_Zydis)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libzydis4.0")
endif()
include(CPack)
