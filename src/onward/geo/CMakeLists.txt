onward_layer(geo PUBLIC onward_table)
