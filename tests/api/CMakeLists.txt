likwid_auto_test(api_test LABEL unit SOURCES machine_test.cpp perfmon_test.cpp
    LIBRARIES likwid_auto_api_objects hwloc::hwloc)

likwid_auto_test(api_clients_test LABEL api SOURCES clients_test.cpp LIBRARIES likwid_auto_profile
    DEPENDS likwid_auto likwid-auto-collector likwid_auto_api likwid_auto_compat)
foreach(binding likwid_auto_fortran likwid_auto_lua)
    if(TARGET ${binding})
        add_dependencies(api_clients_test ${binding})
    endif()
endforeach()
