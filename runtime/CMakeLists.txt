warpsmith_layer(runtime dependency::proj dependency::cuda_header TBB::tbb)
