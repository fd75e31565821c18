# The pages' templates, style and scripts are compiled in, so that a page never depends on an installed file.
function(read_assets variable)
    foreach(name ${ARGN})
        file(READ page/assets/${name} text)
        string(APPEND all "${text}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/assets/${name})
    endforeach()
    set(${variable} "${all}" PARENT_SCOPE)
endfunction()
read_assets(page_style page.css)
read_assets(page_frame frame.html)
read_assets(report_views report.html)
read_assets(report_script numbers.js elements.js keyboard.js state.js summary.js history.js timeline_canvas.js
            timeline.js ranks.js regions.js heat_map.js detail.js code.js report.js)
read_assets(study_views study.html)
read_assets(study_script numbers.js elements.js keyboard.js study.js)
configure_file(page/assets/page_files.h.in page_files.h @ONLY)

likwid_auto_library(likwid_auto_report */*.cpp report.cpp watch.cpp)
likwid_auto_batch(likwid_auto_report)
target_include_directories(likwid_auto_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(likwid_auto_report PUBLIC likwid_auto_profile Threads::Threads)

add_executable(likwid-auto-report main.cpp)
target_link_libraries(likwid-auto-report PRIVATE likwid_auto_report likwid_auto_config CLI11::CLI11)
# CLI11 is all templates and runs once, so optimising it would only slow the build.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS likwid-auto-report RUNTIME DESTINATION bin)
install(FILES likwid-auto-report.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME likwid-auto-report)
