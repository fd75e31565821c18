# The page's template, style and scripts are compiled in, so that a page never depends on an installed file.
foreach(part page.html page.css page.js code.js ranks.js)
    file(READ page/${part} ${part})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
configure_file(page/page_files.h.in page_files.h @ONLY)

likwid_auto_library(likwid_auto_report */*.cpp report.cpp watch.cpp)
likwid_auto_precompile(likwid_auto_report)
target_include_directories(likwid_auto_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(likwid_auto_report PUBLIC likwid_auto_profile Threads::Threads)

add_executable(likwid-auto-report main.cpp)
target_link_libraries(likwid-auto-report PRIVATE likwid_auto_report likwid_auto_config CLI11::CLI11)
# CLI11 is all templates and runs once, so optimising it would only slow the build.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS likwid-auto-report RUNTIME DESTINATION bin)
install(FILES likwid-auto-report.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME likwid-auto-report)
