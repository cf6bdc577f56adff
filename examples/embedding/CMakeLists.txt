cmake_minimum_required(VERSION 4.4)
project(recommend LANGUAGES CXX)

find_package(onward 0.1 REQUIRED)
add_executable(recommend recommend.cpp)
target_link_libraries(recommend PRIVATE onward::onward)
