likwid_auto_test(core_test LABEL unit LIBRARIES likwid_auto_core likwid_auto_collecting
    SOURCES arithmetic_test.cpp elf_image_test.cpp formats_test.cpp os_counters_test.cpp rdpmc_test.cpp thread_counters_test.cpp)
likwid_auto_test(accounting_test LABEL unit LIBRARIES likwid_auto_measuring SOURCES accounting_test.cpp)
