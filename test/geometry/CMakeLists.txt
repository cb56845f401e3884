# It links the shared library, as a user's program does.
add_executable(geometry_tests c_interface_test.cpp)
target_link_libraries(geometry_tests PRIVATE warpsmith GTest::gtest_main)
add_test(NAME geometry COMMAND geometry_tests --gtest_brief=1)
set_tests_properties(geometry PROPERTIES ENVIRONMENT "${test_environment}" LABELS geometry)

# libFuzzer needs Clang, so the build only keeps the target compiling.
add_library(wkb_fuzz OBJECT wkb_fuzz.cpp)
target_link_libraries(wkb_fuzz PRIVATE warpsmith_private)
