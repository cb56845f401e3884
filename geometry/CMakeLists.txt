warpsmith_layer(geometry)
