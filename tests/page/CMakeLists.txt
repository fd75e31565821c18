likwid_auto_test(page_test LABEL report AS_ONE LIBRARIES report_test_support
                 SOURCES content_test.cpp keyboard_test.cpp time_views_test.cpp)
