warpsmith_layer(registry)
