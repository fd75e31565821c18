likwid_auto_test(installing_test LABEL structure SOURCES deps_test.cpp tree_test.cpp LIBRARIES fmt::fmt DEPENDS likwid-auto-report)
