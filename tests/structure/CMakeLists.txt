likwid_auto_test(structure_test LABEL structure SOURCES structure_test.cpp)
