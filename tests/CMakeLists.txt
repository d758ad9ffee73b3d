include(GoogleTest)

add_subdirectory(fakes)

add_library(graphbench_harness STATIC)
graphbench_sources(graphbench_harness O1 harness/*.cpp)
target_link_libraries(graphbench_harness
  PUBLIC graphbench_doctor graphbench_trends graphbench_sweep graphbench_explain graphbench_ci
  GTest::gmock GTest::gtest_main)
target_compile_definitions(graphbench_harness PUBLIC
  GRAPHBENCH_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  GRAPHBENCH_FAKES="${CMAKE_CURRENT_BINARY_DIR}/fakes"
  GRAPHBENCH_TESTS="${CMAKE_CURRENT_BINARY_DIR}"
  GRAPHBENCH_SOURCE="${PROJECT_SOURCE_DIR}")

# graphbench_tests(NAME LABEL FOLDER...): one program from every *_test.cpp in the folders.
function(graphbench_tests name label)
  list(TRANSFORM ARGN APPEND /*_test.cpp)
  add_executable(${name})
  graphbench_sources(${name} O0 ${ARGN})
  target_link_libraries(${name} PRIVATE graphbench_harness)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${name} programs fakes)
  if(label STREQUAL gpu)
    set(exclusive RESOURCE_LOCK gpu)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES LABELS ${label} TIMEOUT 300 ${exclusive})
endfunction()

graphbench_tests(unit_tests unit support model analysis bench/protocol bench/machine
  bench/versions bench/targets bench/schedule bench/doctor)
graphbench_tests(command_tests commands bench/cli tools)

if(GRAPHBENCH_CUDA)
  graphbench_tests(worker_tests worker bench/worker)
  target_link_libraries(worker_tests PRIVATE graphbench_worker)
  target_compile_definitions(worker_tests PRIVATE GRAPHBENCH_NVCC="${CMAKE_CUDA_COMPILER}"
    GRAPHBENCH_DRIVER_STUB="${CUDA_cuda_driver_LIBRARY}")
endif()

# The rest measures time, or links to an installation. A sanitized build can do neither.
if(GRAPHBENCH_SANITIZE)
  return()
endif()

foreach(study verdict_study command_speed)
  add_executable(${study})
  graphbench_sources(${study} O0 study/${study}.cpp)
  target_link_libraries(${study} PRIVATE graphbench_harness benchmark::benchmark)
  set_target_properties(${study} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

if(GRAPHBENCH_CUDA)
  graphbench_tests(gpu_tests gpu gpu)
  target_link_libraries(gpu_tests PRIVATE graphbench_worker graphbench_replay)
  target_compile_definitions(gpu_tests PRIVATE GRAPHBENCH_NVCC="${CMAKE_CUDA_COMPILER}")

  add_executable(own_graph ${PROJECT_SOURCE_DIR}/examples/own_graph/own_graph.cu)
  target_link_libraries(own_graph PRIVATE graphbench::worker)
  add_executable(ptx_only gpu/ptx_only.cu)
  add_library(slow_instantiation MODULE gpu/slow_instantiation.cpp)
  target_include_directories(slow_instantiation SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(slow_instantiation PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(gpu_tests own_graph ptx_only slow_instantiation)
  if(GRAPHBENCH_CUPTI_LIBRARY)
    add_library(undetachable_cupti MODULE gpu/undetachable_cupti.cpp)
    target_link_libraries(undetachable_cupti PRIVATE -Wl,--no-as-needed ${GRAPHBENCH_CUPTI_LIBRARY})
    add_dependencies(gpu_tests undetachable_cupti)
  endif()

  graphbench_tests(install_tests install install)
  add_dependencies(install_tests graphbench_api)
  target_compile_definitions(install_tests PRIVATE GRAPHBENCH_CMAKE="${CMAKE_COMMAND}"
    GRAPHBENCH_BUILD="${PROJECT_BINARY_DIR}" GRAPHBENCH_NVCC="${CMAKE_CUDA_COMPILER}"
    GRAPHBENCH_READELF="${CMAKE_READELF}")

  add_subdirectory(threads)

  add_executable(bare_loop accuracy/bare_loop.cu)
  target_link_libraries(bare_loop PRIVATE ${CMAKE_DL_LIBS})
  add_executable(timed_program accuracy/timed_program.cu)
  add_executable(call_cost accuracy/call_cost.cu)
  add_executable(relax ${PROJECT_SOURCE_DIR}/examples/programs/relax.cu)
  add_executable(awkward_program gpu/awkward_program.cu)
  add_executable(wasteful_program gpu/wasteful_program.cu)
  target_compile_options(wasteful_program PRIVATE -g)
  add_executable(every_node_program gpu/every_node_program.cu)
  add_executable(nsys_fault study/nsys_fault.cu)
  target_compile_options(awkward_program PRIVATE --default-stream=per-thread)
  target_include_directories(relax SYSTEM PRIVATE ${GRAPHBENCH_NVTX_INCLUDE_DIR})
  add_dependencies(gpu_tests relax awkward_program wasteful_program every_node_program)
  foreach(program timed_program call_cost relax awkward_program wasteful_program
      every_node_program nsys_fault)
    target_link_libraries(${program} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(${program} PROPERTIES CUDA_ARCHITECTURES 75-virtual CUDA_STANDARD 17
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
  graphbench_cuda_code(own_graph)
  graphbench_cuda_code(bare_loop)
  set_target_properties(ptx_only PROPERTIES CUDA_ARCHITECTURES 75-virtual CUDA_STANDARD 17)
  set_target_properties(own_graph ptx_only bare_loop PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
