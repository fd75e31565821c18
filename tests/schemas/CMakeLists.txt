likwid_auto_test(schemas_test LABEL report SOURCES schemas_test.cpp LIBRARIES test_profiled nlohmann_json::nlohmann_json
                 DEPENDS likwid-auto likwid_auto_mpi subject_solver subject_phases_gcc subject_fine_gcc)
