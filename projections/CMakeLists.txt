warpsmith_layer(projections TIFF::TIFF)
