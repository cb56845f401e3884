# The tests build this example against an installed copy. It is listed here so that clang-tidy has its flags.
add_executable(outside_project EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/outside_project/main.cpp)
target_link_libraries(outside_project PRIVATE warpsmith)
