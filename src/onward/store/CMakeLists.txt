onward_layer(store PUBLIC onward_nn)
