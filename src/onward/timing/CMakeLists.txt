onward_layer(timing PUBLIC onward_train onward_trips)
