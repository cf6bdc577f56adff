onward_layer(routes PUBLIC onward_timing onward_match)
