# The stand-in for NVIDIA's driver. It has the real one's name, in a folder of its own: a program finds it only
# by linking it, as driver_tests does, or through LD_LIBRARY_PATH.
add_library(fake_driver SHARED fake_driver.cpp)
set_target_properties(fake_driver PROPERTIES
  CXX_VISIBILITY_PRESET default OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake-driver)
target_include_directories(fake_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fake_driver PRIVATE dependency::cuda_header)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
if(WARPSMITH_SANITIZE)
  # So that this one program checks all the runtime's own memory handling.
  list(APPEND sources ../runtime/fingerprint_test.cpp)
endif()
add_executable(driver_tests ${sources})
target_link_libraries(driver_tests PRIVATE warpsmith_test_support fake_driver GTest::gtest_main)
add_test(NAME driver COMMAND driver_tests --gtest_brief=1)
set_tests_properties(driver PROPERTIES ENVIRONMENT "${test_environment}" LABELS driver)

add_executable(device_arrays ${PROJECT_SOURCE_DIR}/examples/device_arrays.cpp)
target_link_libraries(device_arrays PRIVATE warpsmith)
