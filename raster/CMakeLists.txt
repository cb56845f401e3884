warpsmith_layer(raster dependency::cuda_header)
