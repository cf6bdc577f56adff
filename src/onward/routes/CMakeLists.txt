onward_layer(routes PUBLIC onward_train onward_match)
