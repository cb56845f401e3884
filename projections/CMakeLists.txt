warpsmith_layer(projections TIFF::TIFF Eigen3::Eigen)
