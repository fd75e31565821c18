likwid_auto_library(likwid_auto_inspect inspect/*.cpp)
likwid_auto_batch(likwid_auto_inspect)
target_link_libraries(likwid_auto_inspect PUBLIC likwid_auto_config)
list(JOIN left_out "\\n" left_out_lines)
file(CONFIGURE OUTPUT left_out.h CONTENT "inline constexpr const char* left_out_lines = \"@left_out_lines@\";\n" @ONLY)
target_include_directories(likwid_auto_inspect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

likwid_auto_library(likwid_auto_launch cli/*.cpp launch/*.cpp)
likwid_auto_batch(likwid_auto_launch)
target_link_libraries(likwid_auto_launch PUBLIC likwid_auto_counting likwid_auto_report PkgConfig::libelf)

add_executable(likwid-auto main.cpp)
target_link_libraries(likwid-auto PRIVATE likwid_auto_inspect likwid_auto_launch)

install(TARGETS likwid-auto RUNTIME DESTINATION bin)
install(FILES likwid-auto.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME likwid-auto)
