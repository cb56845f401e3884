warpsmith_layer(runtime dependency::proj dependency::cuda_header TBB::tbb dependency::xxhash)

option(WARPSMITH_CUDA "Use a GPU when there is one; when off, the CUDA driver is never opened" ON)
set_source_files_properties(cuda/driver.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPSMITH_CUDA=$<BOOL:${WARPSMITH_CUDA}>)
