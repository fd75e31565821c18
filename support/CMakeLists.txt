# text.cpp is apart because the GPU plug-in uses it too, and may link no shared library but glibc.
likwid_auto_library(likwid_auto_text text.cpp)
likwid_auto_library(likwid_auto_support files.cpp json_writer.cpp unicode.cpp)
target_link_libraries(likwid_auto_support PUBLIC likwid_auto_text fmt::fmt ${CMAKE_DL_LIBS} PRIVATE PkgConfig::utf8proc)
