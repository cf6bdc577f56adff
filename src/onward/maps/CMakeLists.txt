find_package(EXPAT REQUIRED)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(osmium_headers osmium/osm.hpp REQUIRED)

onward_layer(maps PUBLIC onward_network PRIVATE EXPAT::EXPAT pugixml Threads::Threads ZLIB::ZLIB)
target_include_directories(onward_maps SYSTEM PRIVATE ${osmium_headers})
