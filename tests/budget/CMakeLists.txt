likwid_auto_test(budget_test LABEL programs LIBRARIES test_profiled nlohmann_json::nlohmann_json SOURCES budget_test.cpp)
foreach(compiler gcc clang)
    likwid_auto_subject(budget_test fine_${compiler} ${compiler} programs/fine.c -fopenmp MARKERS)
endforeach()
