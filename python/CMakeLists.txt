find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_core PRIVATE onward_cli)
# The bindings of both tasks take the addresses of functions with the same names.
set_target_properties(_core PROPERTIES UNITY_BUILD OFF)
# Only the module's entry point is exported, so nothing clashes with another extension's symbols.
# It has its own C++ library, since the one that Python has loaded may be older than the compiler.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL -static-libstdc++)

# With links to the Python files beside the module, PYTHONPATH=build/python imports the package as it stands.
set(package ${CMAKE_CURRENT_BINARY_DIR}/onward)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/onward onward/*.py onward/py.typed)
foreach(file IN LISTS python_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/onward/${file} ${package}/${file} SYMBOLIC)
endforeach()
nanobind_add_stub(_core_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS _core)

install(TARGETS _core DESTINATION onward COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_core.pyi DESTINATION onward COMPONENT python EXCLUDE_FROM_ALL)
set_target_properties(_core PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
foreach(module IN LISTS modules)
  add_dependencies(_core ${module})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib${module}.so ${package}/lib${module}.so SYMBOLIC)
  install(TARGETS ${module} DESTINATION onward COMPONENT python EXCLUDE_FROM_ALL)
endforeach()
