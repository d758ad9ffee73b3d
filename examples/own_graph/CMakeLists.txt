cmake_minimum_required(VERSION 3.25)
project(own_graph LANGUAGES CXX CUDA)

find_package(graphbench REQUIRED)

add_executable(own_graph own_graph.cu)
target_link_libraries(own_graph PRIVATE graphbench::worker)
