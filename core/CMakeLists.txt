# The record and the counters, which the tools share with the preloaded library.
likwid_auto_library(likwid_auto_core base/*.cpp record/*.cpp counters/*.cpp)
target_compile_options(likwid_auto_core PRIVATE ${in_application_options})
target_link_libraries(likwid_auto_core PUBLIC Threads::Threads)

# The measuring itself, which runs only inside the application.
likwid_auto_library(likwid_auto_measuring loader/*.cpp link/*.cpp state/*.cpp regions/*.cpp markers/*.cpp listeners/*.cpp session/*.cpp)
target_compile_options(likwid_auto_measuring PRIVATE ${in_application_options})
target_link_libraries(likwid_auto_measuring PUBLIC likwid_auto_core)
target_link_options(likwid_auto_measuring INTERFACE -Wl,--wrap=dl_iterate_phdr)  # See loader/loaded_images.h.
