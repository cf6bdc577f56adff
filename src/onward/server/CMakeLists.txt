if(NOT ONWARD_SERVER)
  return()
endif()
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
# Beast is all headers, so the other commands have no further library to load.
find_path(boost_headers boost/beast.hpp REQUIRED)

onward_layer(server PUBLIC onward_queries Threads::Threads PRIVATE simdjson::simdjson)
target_include_directories(onward_server SYSTEM PRIVATE ${boost_headers})
set_property(SOURCE openapi.cpp PROPERTY COMPILE_DEFINITIONS ONWARD_VERSION="${PROJECT_VERSION}")
file(GLOB web CONFIGURE_DEPENDS web/*)
onward_embed(server ${web})
