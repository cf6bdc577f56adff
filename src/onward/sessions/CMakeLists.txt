find_package(tsl-robin-map REQUIRED)

onward_layer(sessions PUBLIC onward_train onward_clicks tsl::robin_map)
