likwid_auto_library(likwid_auto_collecting */*.cpp)
likwid_auto_batch(likwid_auto_collecting)
target_link_libraries(likwid_auto_collecting PUBLIC likwid_auto_config PkgConfig::libdw PkgConfig::zlib Threads::Threads)
target_include_directories(likwid_auto_collecting SYSTEM PRIVATE ${UNWIND_INCLUDE_DIR} ${ZYDIS_INCLUDE_DIR})

add_executable(likwid-auto-collector main.cpp)
# Every measured process waits for the collector to load, and binding the C++ libraries' symbols is a quarter of that.
# With static copies first on the line, the shared ones go unused and are dropped.
find_library(YAML_STATIC_LIBRARY libyaml-cpp.a)
if(YAML_STATIC_LIBRARY AND NOT LIKWID_AUTO_SANITIZE)
    target_sources(likwid-auto-collector PRIVATE static_fmt.cpp)
    target_link_libraries(likwid-auto-collector PRIVATE -Wl,--whole-archive ${YAML_STATIC_LIBRARY} -Wl,--no-whole-archive)
    target_link_options(likwid-auto-collector PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_link_libraries(likwid-auto-collector PRIVATE likwid_auto_collecting)
set_target_properties(likwid-auto-collector PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
install(TARGETS likwid-auto-collector RUNTIME DESTINATION libexec)
