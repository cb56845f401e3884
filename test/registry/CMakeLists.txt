target_sources(registry_tests PRIVATE instruction_samples.cpp)

# The examples link only what an installed Warpsmith provides.
foreach(example warp_reduction matrix_tile bulk_copy density_map gemm)
  add_executable(${example} ${PROJECT_SOURCE_DIR}/examples/kernels/${example}.cpp)
  target_link_libraries(${example} PRIVATE warpsmith)
endforeach()

add_executable(builder_benchmark builder_benchmark.cpp)
target_link_libraries(builder_benchmark PRIVATE warpsmith Threads::Threads)
