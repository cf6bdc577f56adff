find_package(GTest REQUIRED)

add_library(onward_test_support STATIC support/tiny_models.cpp)
target_include_directories(onward_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(onward_test_support PUBLIC ${libraries})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(fuzz/|support/simulated_gpu|support/tiny_models)")
add_executable(onward_tests ${sources})
# Test bodies gain nothing from the optimiser, and compile twice as fast without it.
target_compile_options(onward_tests PRIVATE -O0)
target_link_libraries(onward_tests PRIVATE onward_test_support GTest::gmock GTest::gtest_main)

# The tests open this in place of the CUDA module, unless LD_LIBRARY_PATH leads to that.
add_library(onward_simulated_gpu MODULE support/simulated_gpu.cpp)
target_include_directories(onward_simulated_gpu PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(onward_simulated_gpu PRIVATE -fno-strict-aliasing)
set_target_properties(onward_simulated_gpu PROPERTIES OUTPUT_NAME onward_cuda
                                                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/simulated)
add_dependencies(onward_tests onward_simulated_gpu)
set_target_properties(onward_tests PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/simulated)

if(ONWARD_SERVER)
  add_subdirectory(fuzz)
endif()
