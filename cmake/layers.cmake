# onward_layer(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Builds the sources below the calling folder as the library onward_NAME.
function(onward_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(onward_${name} STATIC ${sources})
  target_include_directories(onward_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(onward_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY ONWARD_LAYERS onward_${name})
endfunction()
