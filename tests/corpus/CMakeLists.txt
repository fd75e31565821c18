likwid_auto_test(corpus_test LABEL unit SOURCES corpus_test.cpp LIBRARIES report_test_support)
