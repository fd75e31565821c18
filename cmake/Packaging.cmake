# `cpack` in the build folder makes a .deb and a tarball. Both can be unpacked anywhere.
install(FILES CONTRIBUTING.md LICENSE README.md DESTINATION share/doc/likwid-auto)
install(DIRECTORY docs examples DESTINATION share/doc/likwid-auto PATTERN CMakeLists.txt EXCLUDE)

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
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libpfm4, libmuparser2v5, libunwind8")
if(ZYDIS_INCLUDE_DIR)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libzydis4.0")
endif()
include(CPack)
