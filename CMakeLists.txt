cmake_minimum_required(VERSION 3.25)
project(graphbench VERSION 0.3.0 LANGUAGES CXX)

option(GRAPHBENCH_CUDA "Build the worker, which needs the CUDA Toolkit" ON)
option(GRAPHBENCH_TESTS "Build the tests" OFF)
option(GRAPHBENCH_WERROR "Treat compiler warnings as errors" OFF)
option(GRAPHBENCH_SANITIZE "Build host code with AddressSanitizer and UBSan" OFF)
option(GRAPHBENCH_UNITY "Compile the files of each folder as one" ON)
set(GRAPHBENCH_CUDA_MAJOR "" CACHE STRING "Accept only this major version of the CUDA Toolkit")

include(cmake/Dependencies.cmake)
include(cmake/CompilerSettings.cmake)
include(cmake/Sources.cmake)
include(cmake/EmbeddedText.cmake)

# A folder may use only those before it.
foreach(folder support model
    analysis/statistics analysis/formats analysis/compare analysis/report analysis/trends
    analysis/sweep analysis/ci analysis/recording analysis/trace analysis/audit analysis/explain
    analysis/export
    bench/protocol bench/control bench/control/start bench/process bench/machine
    bench/machine/probe bench/tools bench/versions bench/targets bench/schedule bench/doctor bench/cli)
  add_subdirectory(${folder})
endforeach()

graphbench_compile_together(files formats recording)
graphbench_compile_together(verdicts compare trends)
graphbench_compile_together(traces trace audit)
graphbench_compile_together(views report sweep ci explain export)
graphbench_compile_together(runner process machine tools versions targets schedule doctor)

# The launcher builds one of these: what the suite needs, or all that a user runs.
add_custom_target(suite DEPENDS graphbench graphbench-probe graphbench-start-control)
add_custom_target(programs)
add_dependencies(programs suite)

if(GRAPHBENCH_CUDA)
  foreach(folder kernels bench/cupti bench/tap bench/redirect bench/worker/cuda bench/worker/timing
      bench/worker/work bench/worker/replay bench/worker/profiling bench/worker bench/cases bench/api)
    add_subdirectory(${folder})
  endforeach()
  add_dependencies(suite graphbench-worker)
  add_dependencies(programs graphbench-tap graphbench-redirect)
endif()

include(cmake/Install.cmake)

if(GRAPHBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  include(cmake/LintUnits.cmake)
endif()
