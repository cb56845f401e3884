target_link_libraries(emit_tests PRIVATE dependency::llvm)

add_executable(math_probe math_probe.cpp)
target_link_libraries(math_probe PRIVATE warpsmith_test_support)

add_executable(backend_abort backend_abort.cpp)
target_link_libraries(backend_abort PRIVATE warpsmith_internal dependency::llvm GTest::gtest_main)
add_test(NAME backend_abort COMMAND backend_abort --gtest_brief=1)
# What LLVM held when it gave up is leaked on purpose.
set_tests_properties(backend_abort PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0 LABELS emit)
