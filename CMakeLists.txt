cmake_minimum_required(VERSION 3.25)
project(graphbench VERSION 0.1.0 LANGUAGES CXX)

option(GRAPHBENCH_CUDA "Build the worker, which needs the CUDA Toolkit" ON)
option(GRAPHBENCH_TESTS "Build the tests" OFF)
option(GRAPHBENCH_WERROR "Treat compiler warnings as errors" OFF)
option(GRAPHBENCH_SANITIZE "Build host code with AddressSanitizer and UBSan" OFF)
option(GRAPHBENCH_UNITY "Compile the files of each folder as one" ON)
set(GRAPHBENCH_CUDA_MAJOR "" CACHE STRING "Accept only this major version of the CUDA Toolkit")

include(cmake/Dependencies.cmake)
include(cmake/CompilerSettings.cmake)
include(cmake/Sources.cmake)

add_subdirectory(support)
add_subdirectory(analysis)
add_subdirectory(bench/protocol)
add_subdirectory(bench/runner)
add_subdirectory(bench/probe)
add_subdirectory(bench/cli)

# What a user runs; the launcher builds this and no tests.
add_custom_target(programs DEPENDS graphbench graphbench-probe)

if(GRAPHBENCH_CUDA)
  add_subdirectory(kernels)
  add_subdirectory(bench/worker)
  add_subdirectory(bench/cases)
  add_subdirectory(bench/inject)
  add_subdirectory(bench/api)
  add_dependencies(programs graphbench-worker graphbench-inject)
endif()

include(cmake/Install.cmake)

if(GRAPHBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
