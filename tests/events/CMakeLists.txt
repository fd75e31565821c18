likwid_auto_test(events_test LABEL unit
    SOURCES formula_test.cpp group_file_test.cpp planner_test.cpp servers_test.cpp shipped_test.cpp
    LIBRARIES likwid_auto_collecting likwid_auto_inspect)

likwid_auto_test(counter_commands_test LABEL launcher
    SOURCES commands_test.cpp profiled_test.cpp LIBRARIES test_profiled DEPENDS likwid-auto)
likwid_auto_subject(counter_commands_test touch_pages gcc touch_pages.c -fopenmp)
likwid_auto_subject(counter_commands_test deny_perf gcc deny_perf.c)
