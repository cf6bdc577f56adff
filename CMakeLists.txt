cmake_minimum_required(VERSION 3.22)
include(cmake/packages.cmake)
project(onward VERSION 0.1.0 LANGUAGES C CXX)

option(ONWARD_SERVER "Build the HTTP server, which needs Boost.Beast and Leaflet" ON)
option(ONWARD_TESTS "Build the tests and benchmarks" OFF)
option(ONWARD_PYTHON "Build the Python package" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# The hot loops are vectorised by hand, so -O3 would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno)
# The same objects go into the program, the shared library and the Python module, and inline alike in each.
add_compile_options(-fPIC -fno-semantic-interposition)

include(cmake/layers.cmake)
file(GLOB layers CONFIGURE_DEPENDS src/onward/*/CMakeLists.txt)
foreach(layer IN LISTS layers)
  cmake_path(GET layer PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
get_property(libraries GLOBAL PROPERTY ONWARD_LAYERS)
target_link_libraries(onward_cli PUBLIC ${libraries})
add_executable(onward src/program.cpp)
target_link_libraries(onward PRIVATE onward_cli)

if(ONWARD_PYTHON)
  add_subdirectory(python)
endif()
# After python/, or nanobind would take the system's robin-map, which is too old for it, in place of its own.
include(cmake/install.cmake)

if(ONWARD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
