find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(onward_tests ${sources})
target_include_directories(onward_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Test bodies gain nothing from the optimiser, and compile twice as fast without it.
target_compile_options(onward_tests PRIVATE -O0)
target_link_libraries(onward_tests PRIVATE ${libraries} GTest::gmock GTest::gtest_main)
