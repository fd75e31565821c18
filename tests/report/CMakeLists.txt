likwid_auto_library(report_test_support made_run.cpp)
target_link_libraries(report_test_support PUBLIC likwid_auto_report test_browser)
target_compile_options(report_test_support PRIVATE -O0)

likwid_auto_test(report_test LABEL unit
    SOURCES findings_test.cpp first_screen_test.cpp formats_test.cpp hot_spots_test.cpp merge_test.cpp wall_time_test.cpp
    LIBRARIES report_test_support)
likwid_auto_test(report_command_test LABEL report
    SOURCES command_test.cpp LIBRARIES report_test_support DEPENDS likwid-auto-report)
likwid_auto_test(report_run_test LABEL report
    SOURCES real_run_test.cpp LIBRARIES report_test_support test_profiled DEPENDS jacobi)
likwid_auto_subject(report_run_test faults gcc programs/faults.c -fopenmp -fPIC)
likwid_auto_subject(report_run_test faults_mended gcc programs/faults.c -fopenmp -fPIC -DMENDED)
