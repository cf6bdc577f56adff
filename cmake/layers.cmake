# onward_layer(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Builds the sources below the calling folder as the library onward_NAME. Its include path has its own folder and
# those of the layers that it links, and no other, so including a layer above or beside it does not compile.
function(onward_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(onward_${name} STATIC ${sources})
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers}/onward)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/onward/${name} SYMBOLIC)
  target_include_directories(onward_${name} PUBLIC ${headers})
  target_link_libraries(onward_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY ONWARD_LAYERS onward_${name})
endfunction()

# onward_embed(NAME files...)
# Compiles text files into the layer NAME, as the files() that its files.h declares.
function(onward_embed name)
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    cmake_path(GET path FILENAME file)
    string(APPEND entries "{\"${file}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT files.cpp @ONLY CONTENT [[
#include "onward/@name@/files.h"
const std::map<std::string_view, std::string_view>& onward::@name@::files() {
  static const std::map<std::string_view, std::string_view> all{@entries@};
  return all;
}
]])
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_sources(onward_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/files.cpp)
endfunction()
