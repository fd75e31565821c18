likwid_auto_test(profile_test LABEL unit
    SOURCES marker_file_test.cpp profile_file_test.cpp LIBRARIES likwid_auto_profile)
