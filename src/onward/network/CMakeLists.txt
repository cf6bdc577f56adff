onward_layer(network PUBLIC onward_base onward_table)
