# The redirector is a library for LD_AUDIT. It gives the tap to a process that would load the driver
# by an RPATH, a full path or its own LD_LIBRARY_PATH. It needs only the C library.
add_library(graphbench-redirect MODULE redirect.cpp)
target_compile_options(graphbench-redirect PRIVATE -fno-sanitize=all -fno-exceptions)
target_link_options(graphbench-redirect PRIVATE -fno-sanitize=all LINKER:--as-needed)
set_target_properties(graphbench-redirect PROPERTIES SKIP_BUILD_RPATH ON LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
