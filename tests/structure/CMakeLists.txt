likwid_auto_test(structure_test LABEL structure SOURCES manual_test.cpp structure_test.cpp)
