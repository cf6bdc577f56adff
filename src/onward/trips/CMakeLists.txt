find_package(pugixml REQUIRED)

onward_layer(trips PUBLIC onward_network PRIVATE pugixml)
