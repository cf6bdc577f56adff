find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT ONWARD_SERVER)
  list(FILTER sources EXCLUDE REGEX "/serve\\.cpp$")
endif()
add_library(onward_cli STATIC ${sources})
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS ONWARD_SERVER=$<BOOL:${ONWARD_SERVER}>)
target_compile_definitions(onward_cli PUBLIC ONWARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(onward_cli PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})
# Front ends only parse, call and print, so they are compiled for a quick build.
target_compile_options(onward_cli PRIVATE -O1)
