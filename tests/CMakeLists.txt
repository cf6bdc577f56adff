find_package(GTest REQUIRED)

add_library(onward_test_support STATIC support/tiny_models.cpp)
target_include_directories(onward_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(onward_test_support PUBLIC ${libraries})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(fuzz/|support/tiny_models)")
add_executable(onward_tests ${sources})
# Test bodies gain nothing from the optimiser, and compile twice as fast without it.
target_compile_options(onward_tests PRIVATE -O0)
target_link_libraries(onward_tests PRIVATE onward_test_support GTest::gmock GTest::gtest_main)

if(ONWARD_SERVER)
  add_subdirectory(fuzz)
endif()
