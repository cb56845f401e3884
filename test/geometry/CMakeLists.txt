# libFuzzer needs Clang, so the build only keeps the target compiling.
add_library(wkb_fuzz OBJECT wkb_fuzz.cpp)
target_link_libraries(wkb_fuzz PRIVATE warpsmith_private)
