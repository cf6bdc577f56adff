onward_layer(network PUBLIC onward_geo)
