# The tap is the library that traces a user's program from inside. The program finds it first as
# libcuda.so.1. It wraps the functions of model/driver_functions.h, and the loader takes all others
# from the real driver, on which it depends.

# Gives the tap its dependency on that name. The runner makes it a link to the driver.
add_library(graphbench-driver SHARED ${PROJECT_SOURCE_DIR}/bench/protocol/tap.h)
set_target_properties(graphbench-driver PROPERTIES LINKER_LANGUAGE CXX)

# The program may bring any C++ library, so the tap has its own copy of all that it uses.
add_library(graphbench-tap MODULE)
graphbench_sources(graphbench-tap O2)
foreach(source support/clock support/posix support/shared_library model/failure model/fingerprint
    bench/cupti/cupti bench/cupti/tracer)
  target_sources(graphbench-tap PRIVATE ${PROJECT_SOURCE_DIR}/${source}.cpp)
endforeach()
# Wide copies of arguments that have just been stored stall the CPU.
target_compile_options(graphbench-tap PRIVATE -fno-plt -fno-tree-vectorize
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprfchw>)
target_compile_definitions(graphbench-tap PRIVATE FMT_HEADER_ONLY)
target_include_directories(graphbench-tap SYSTEM PRIVATE
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES> ${CUDAToolkit_INCLUDE_DIRS}
  ${GRAPHBENCH_CUPTI_INCLUDE_DIR} ${GRAPHBENCH_NVTX_INCLUDE_DIR})
target_link_libraries(graphbench-tap PRIVATE -Wl,--no-as-needed graphbench-driver
  Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(graphbench-tap PRIVATE LINKER:-soname,libcuda.so.1 LINKER:-Bsymbolic
  LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT GRAPHBENCH_SANITIZE)
  target_link_options(graphbench-tap PRIVATE -static-libstdc++ -static-libgcc)
endif()
set_target_properties(graphbench-tap PROPERTIES SKIP_BUILD_RPATH ON
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
