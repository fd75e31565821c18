# muParser is loaded on first use (support/lazy_library.h), so only its headers are needed here.
likwid_auto_library(likwid_auto_profile *.cpp)
likwid_auto_precompile(likwid_auto_profile)
target_include_directories(likwid_auto_profile SYSTEM PRIVATE ${muparser_INCLUDE_DIRS})
target_link_libraries(likwid_auto_profile PUBLIC likwid_auto_support PRIVATE simdjson::simdjson)
