likwid_auto_test(installing_test LABEL structure SOURCES deps_test.cpp tree_test.cpp DEPENDS likwid-auto-report)
