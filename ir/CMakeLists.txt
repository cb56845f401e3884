warpsmith_layer(ir)
