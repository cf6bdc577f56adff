onward_layer(nn PUBLIC onward_backend)
