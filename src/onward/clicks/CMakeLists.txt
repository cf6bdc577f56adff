onward_layer(clicks PUBLIC onward_table)
