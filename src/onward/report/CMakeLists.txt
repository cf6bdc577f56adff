onward_layer(report PUBLIC onward_routes onward_sessions)
file(GLOB web CONFIGURE_DEPENDS web/*)
# Without the server, a report has no map.
if(ONWARD_SERVER)
  find_path(leaflet_folder leaflet.min.js PATHS /usr/share/javascript/leaflet REQUIRED)
  list(APPEND web ${leaflet_folder}/leaflet.min.js ${leaflet_folder}/leaflet.css)
endif()
onward_embed(report ${web})
