likwid_auto_test(text_test LABEL unit SOURCES shell_test.cpp unicode_test.cpp LIBRARIES likwid_auto_support)
