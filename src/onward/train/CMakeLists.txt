onward_layer(train PUBLIC onward_store)
