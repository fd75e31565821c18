likwid_auto_library(made_record fake_clock.cpp made_record.cpp)
target_link_libraries(made_record PUBLIC likwid_auto_collecting)
target_compile_options(made_record PRIVATE -O0)

likwid_auto_test(collector_test LABEL unit LIBRARIES made_record SOURCES directives_test.cpp record_reader_test.cpp regions_test.cpp
    own_cost_test.cpp schedule_test.cpp)

set(listener_hooks ${PROJECT_SOURCE_DIR}/preload/likwid/listeners.cpp)
set_source_files_properties(${listener_hooks} PROPERTIES COMPILE_OPTIONS "${in_application_options}" SKIP_PRECOMPILE_HEADERS ON)
likwid_auto_test(timeline_test LABEL unit LIBRARIES likwid_auto_measuring made_record likwid_auto_report
    SOURCES timeline_test.cpp thinning_test.cpp ${listener_hooks})
set_target_properties(timeline_test PROPERTIES UNITY_BUILD OFF)
