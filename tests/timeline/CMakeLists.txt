likwid_auto_test(trace_test LABEL unit LIBRARIES report_test_support likwid_auto_collecting
                 SOURCES clocks_test.cpp history_test.cpp scaling_test.cpp trace_test.cpp)

likwid_auto_test(timeline_run_test LABEL programs LIBRARIES test_profiled test_browser DEPENDS likwid-auto
                 SOURCES study_run_test.cpp traced_run_test.cpp)
foreach(compiler gcc clang)
    likwid_auto_subject(timeline_run_test phases_${compiler} ${compiler} programs/phases.c -fopenmp -pthread MARKERS)
endforeach()
