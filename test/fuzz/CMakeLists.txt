# The normal build only compiles the fuzz targets, so that they stay current and clang-tidy sees them.
# test/fuzz/run links one with libFuzzer and runs it.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *_fuzz.cpp)
add_library(fuzz_targets OBJECT ${fuzz_sources})
target_link_libraries(fuzz_targets PRIVATE warpsmith_private)
