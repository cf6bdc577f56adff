# Installs the program, and the layers as one shared library that find_package(onward) finds.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(engine ${libraries})
list(REMOVE_ITEM engine onward_server)
list(TRANSFORM engine REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(onward_library SHARED ${objects})
add_library(onward::onward ALIAS onward_library)
set_target_properties(
  onward_library PROPERTIES OUTPUT_NAME onward EXPORT_NAME onward VERSION ${PROJECT_VERSION}
                            SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(onward_library PUBLIC cxx_std_23)
target_include_directories(onward_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(onward_library PRIVATE LINKER:-Bsymbolic-functions)

# What the public headers include.
set(public_packages fmt nlohmann_json tsl-robin-map)
foreach(package IN LISTS public_packages)
  find_package(${package} REQUIRED)
endforeach()
target_link_libraries(onward_library PUBLIC fmt::fmt nlohmann_json::nlohmann_json tsl::robin_map PRIVATE ${engine})

# The headers directly in src/onward are the public ones. Of the others, only those that they need go along.
file(GLOB pending RELATIVE ${PROJECT_SOURCE_DIR}/src src/onward/*.h)
set(installed "")
while(pending)
  list(POP_FRONT pending header)
  if(NOT header IN_LIST installed)
    list(APPEND installed ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES src/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    file(STRINGS src/${header} includes REGEX "^#include \"onward/")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND pending ${includes})
  endif()
endwhile()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/onward)
install(TARGETS onward)
# Modules are found by the run path. It has one for both places, since CMake would pad a run path that it has to
# change with empty entries, and those load libraries from the current folder.
set_target_properties(onward onward_library PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                                       INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}/onward")
set_property(TARGET onward_library APPEND PROPERTY INSTALL_RPATH $ORIGIN/onward)
foreach(module IN LISTS modules)
  add_dependencies(onward ${module})
  install(TARGETS ${module} DESTINATION ${CMAKE_INSTALL_LIBDIR}/onward)
endforeach()
install(TARGETS onward_library EXPORT onward-targets)
install(EXPORT onward-targets NAMESPACE onward:: DESTINATION ${package_folder})
configure_file(cmake/onward-config.cmake.in package/onward-config.cmake @ONLY)
write_basic_package_version_file(package/onward-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
