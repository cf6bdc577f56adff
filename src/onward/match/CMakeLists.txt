onward_layer(match PUBLIC onward_trips)
