# Finds every dependency before giving up, and lists the absent ones in missing-dependencies.txt,
# from which tools/setup.sh installs them.
set(missing "")

macro(graphbench_need package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing ${package})
  endif()
endmacro()

find_package(Threads REQUIRED)
graphbench_need(benchmark 1.7.1 CONFIG)
graphbench_need(nlohmann_json 3.11 CONFIG)
graphbench_need(CLI11 2.1 CONFIG)
graphbench_need(fmt CONFIG)
if(GRAPHBENCH_TESTS)
  graphbench_need(GTest CONFIG)
  if(GTest_FOUND AND NOT TARGET GTest::gmock)
    list(APPEND missing GTest)
  endif()
endif()

# Boost.Math is header-only, and header-only installs of Boost carry no CMake package.
find_path(GRAPHBENCH_BOOST_INCLUDE_DIR boost/math/distributions/students_t.hpp)
if(NOT GRAPHBENCH_BOOST_INCLUDE_DIR)
  list(APPEND missing Boost)
endif()

if(GRAPHBENCH_CUDA)
  find_program(GRAPHBENCH_NVCC nvcc
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
    PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
  if(GRAPHBENCH_NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${GRAPHBENCH_NVCC} CACHE FILEPATH "CUDA compiler")
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    enable_language(CUDA)
    find_package(CUDAToolkit 12.4 QUIET)
  endif()
  if(CUDAToolkit_FOUND)
    set(toolkit_roots ${CUDAToolkit_TARGET_DIR} ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_BIN_DIR}/..)
    find_path(GRAPHBENCH_CUPTI_INCLUDE_DIR cupti_activity.h
      HINTS ${CUDAToolkit_INCLUDE_DIRS} ${toolkit_roots} PATH_SUFFIXES include extras/CUPTI/include)
    find_library(GRAPHBENCH_CUPTI_LIBRARY cupti
      HINTS ${CUDAToolkit_LIBRARY_DIR} ${toolkit_roots} PATH_SUFFIXES lib64 lib extras/CUPTI/lib64)
    find_path(GRAPHBENCH_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  endif()
  if(NOT CUDAToolkit_FOUND OR NOT GRAPHBENCH_CUPTI_INCLUDE_DIR OR NOT GRAPHBENCH_NVTX_INCLUDE_DIR
     OR (GRAPHBENCH_CUDA_MAJOR AND NOT CUDAToolkit_VERSION_MAJOR EQUAL GRAPHBENCH_CUDA_MAJOR))
    list(APPEND missing CUDAToolkit)
  endif()
endif()

list(JOIN missing " " missing_text)
file(WRITE ${PROJECT_BINARY_DIR}/missing-dependencies.txt "${missing_text}\n")
if(missing)
  message(FATAL_ERROR
    "Missing or unsuitable: ${missing_text}. docs/installing.md lists the versions needed.")
endif()
