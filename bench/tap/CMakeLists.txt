# The tap is the library that the driver loads into a user's program, to time it from inside.
add_library(graphbench-inject MODULE tap.cpp)
target_compile_options(graphbench-inject PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(graphbench-inject PRIVATE graphbench_protocol graphbench_cupti)
set_target_properties(graphbench-inject PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# The program that loads it may bring an older C++ library, and must see none of our symbols.
target_link_options(graphbench-inject PRIVATE LINKER:--as-needed LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT GRAPHBENCH_SANITIZE)
  target_link_options(graphbench-inject PRIVATE -static-libstdc++ -static-libgcc)
endif()
