find_package(pugixml REQUIRED)

onward_layer(match PUBLIC onward_network PRIVATE pugixml)
