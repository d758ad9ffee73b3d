# The one installed header, with which users make a worker of their own graphs.
#
# Shared, with its dependencies and its CUDA runtime hidden, so that a user's build needs none of
# them and may use another toolkit.
add_library(graphbench_api SHARED graphbench.cpp)
add_library(graphbench::worker ALIAS graphbench_api)
target_link_libraries(graphbench_api PRIVATE graphbench_worker_main)
target_include_directories(graphbench_api INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
target_compile_features(graphbench_api INTERFACE cxx_std_17 cuda_std_17)
target_link_options(graphbench_api
  PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  # A bundled C++ library may be newer than the one that the user's linker sees.
  INTERFACE $<HOST_LINK:LINKER:--allow-shlib-undefined>)
set_target_properties(graphbench_api PROPERTIES
  OUTPUT_NAME graphbench-worker EXPORT_NAME worker SOVERSION 1)
