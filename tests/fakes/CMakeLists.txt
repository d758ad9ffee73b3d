add_compile_options(-O0)
add_library(fake_script STATIC script.cpp)
add_custom_target(fakes)

add_executable(scripted_worker scripted_worker.cpp)
target_link_libraries(scripted_worker PRIVATE fake_script graphbench_protocol)
set_target_properties(scripted_worker PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(fakes scripted_worker)

add_executable(fake_tool fake_tool.cpp)
target_link_libraries(fake_tool PRIVATE fake_script graphbench_support)
set_target_properties(fake_tool PROPERTIES
  OUTPUT_NAME nsys RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tools)
foreach(name ncu compute-sanitizer)
  add_custom_command(TARGET fake_tool POST_BUILD VERBATIM COMMAND ${CMAKE_COMMAND} -E copy
    $<TARGET_FILE:fake_tool> ${CMAKE_CURRENT_BINARY_DIR}/tools/${name})
endforeach()
add_dependencies(fakes fake_tool)

add_library(full_disk MODULE full_disk.cpp)
target_compile_options(full_disk PRIVATE -fno-sanitize=all)
target_link_options(full_disk PRIVATE -fno-sanitize=all)
add_dependencies(fakes full_disk)

# Builds SOURCE as driver/libNAME.so.1.
function(graphbench_fake_library name source)
  add_library(fake_${name} SHARED ${source})
  target_link_libraries(fake_${name} PRIVATE fake_script)
  target_link_options(fake_${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(fake_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)
  add_dependencies(fakes fake_${name})
endfunction()

graphbench_fake_library(nvidia-ml fake_nvml.cpp)
if(GRAPHBENCH_CUDA)
  graphbench_fake_library(cuda fake_driver.cpp)
  graphbench_fake_library(cupti fake_cupti.cpp)
  graphbench_fake_library(cublas fake_cublas.cpp)
  target_sources(fake_cuda PRIVATE fake_graphs.cpp)
  # Like the real driver, it binds its own calls to its own functions.
  target_link_options(fake_cuda PRIVATE LINKER:-Bsymbolic)
  add_executable(fake_program fake_program.cpp)
  add_executable(graph_program graph_program.cpp)
  target_compile_options(graph_program PRIVATE -g1) # for the line of a finding
  add_executable(loading_program loading_program.cpp)
  target_link_libraries(loading_program PRIVATE fake_script ${CMAKE_DL_LIBS})
  set_target_properties(loading_program PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(fakes loading_program)
  add_executable(rpath_program fake_program.cpp)
  set_target_properties(fake_program graph_program PROPERTIES SKIP_BUILD_RPATH ON)
  target_link_options(rpath_program PRIVATE LINKER:--disable-new-dtags)
  foreach(program fake_program graph_program rpath_program)
    target_link_libraries(${program} PRIVATE fake_cuda fake_script Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(${program} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(fakes ${program})
  endforeach()
  foreach(fake fake_cuda fake_cupti fake_program graph_program rpath_program)
    target_include_directories(${fake} SYSTEM PRIVATE
      ${CUDAToolkit_INCLUDE_DIRS} ${GRAPHBENCH_CUPTI_INCLUDE_DIR} ${GRAPHBENCH_NVTX_INCLUDE_DIR})
  endforeach()
endif()
