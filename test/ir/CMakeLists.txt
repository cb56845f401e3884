add_library(random_ptx OBJECT random_ptx.cpp)
target_link_libraries(random_ptx PRIVATE warpsmith_private)
target_link_libraries(ir_tests PRIVATE random_ptx)

add_executable(ptx_benchmark benchmark.cpp)
target_link_libraries(ptx_benchmark PRIVATE random_ptx warpsmith_internal)

add_executable(ptx_add_fences ${PROJECT_SOURCE_DIR}/examples/ptx_add_fences.cpp)
target_link_libraries(ptx_add_fences PRIVATE warpsmith)
