likwid_auto_test(golden_test LABEL report SOURCES golden_test.cpp
    LIBRARIES test_profiled likwid_auto_collecting test_browser)
likwid_auto_subject(golden_test solver gcc solver.c -fopenmp -pthread -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. MARKERS)
