set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include_directories(${PROJECT_SOURCE_DIR})

# Designated initializers leave fields out on purpose.
set(host_flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND host_flags -Wno-restrict) # GCC 12 sees overlaps in plain std::string concatenation
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # By default GCC spends a tenth of its time on collecting garbage, to save about 200 MB.
  list(APPEND host_flags --param=ggc-min-heapsize=400000)
endif()
list(APPEND host_flags -fno-semantic-interposition) # so that -fPIC costs timed code no inlining
if(GRAPHBENCH_WERROR)
  list(APPEND host_flags -Werror)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
if(GRAPHBENCH_SANITIZE)
  # At -O0 the tests take over twice as long.
  list(APPEND host_flags -fsanitize=address,undefined -fno-sanitize-recover=all -g1 -Og)
  add_link_options(-fsanitize=address,undefined)
  # The checks' data has a million relocations, which would double the start of each test's processes.
  add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")
