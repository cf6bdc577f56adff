cmake_minimum_required(VERSION 4.4)
include(cmake/packages.cmake)
project(onward VERSION 0.1.0 LANGUAGES C CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Onward needs GCC 16 or later, and this is ${CMAKE_CXX_COMPILER_VERSION}. Name another in CXX.")
endif()

option(ONWARD_SERVER "Build the HTTP server, which needs Boost.Beast and Leaflet" ON)
option(ONWARD_CUDA "Build the CUDA back end, if its toolkit is found. It has never run on a GPU" OFF)
option(ONWARD_TESTS "Build the tests and benchmarks" OFF)
option(ONWARD_PYTHON "Build the Python package" OFF)
option(ONWARD_FUZZ "Compile for libFuzzer, as scripts/sanitize does" OFF)
# Most of a build goes to the headers of libraries, so the files of a layer are compiled several at a time.
option(CMAKE_UNITY_BUILD "Join source files to compile them" ON)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# The hot loops are vectorised by hand, so -O3 would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno)
# GCC takes a joined source file for a header, and any reference from a function of a string_view for a dangling one.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage;-Wno-dangling-reference>")
# The same objects go into the program, the shared library and the Python module, and inline alike in each.
add_compile_options(-fPIC -fno-semantic-interposition)
# With some linkers' default, a run path would outrank LD_LIBRARY_PATH.
add_link_options($<HOST_LINK:LINKER:--enable-new-dtags>)

include(cmake/layers.cmake)
file(GLOB layers CONFIGURE_DEPENDS src/onward/*/CMakeLists.txt)
foreach(layer IN LISTS layers)
  cmake_path(GET layer PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
get_property(libraries GLOBAL PROPERTY ONWARD_LAYERS)
get_property(modules GLOBAL PROPERTY ONWARD_MODULES)
target_link_libraries(onward_cli PUBLIC ${libraries})
target_include_directories(onward_cli PUBLIC src)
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
