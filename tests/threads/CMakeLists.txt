# The tap's sources once more, in one program with hundreds of threads, under ThreadSanitizer.
get_target_property(tap_sources graphbench-tap SOURCES)
get_target_property(tap_includes graphbench-tap INCLUDE_DIRECTORIES)
add_executable(tap_threads tap_threads.cpp ${tap_sources})
target_include_directories(tap_threads SYSTEM PRIVATE
  $<FILTER:${tap_includes},EXCLUDE,^${PROJECT_SOURCE_DIR}$>)
target_compile_options(tap_threads PRIVATE -fsanitize=thread -O0 -g1)
target_link_options(tap_threads PRIVATE -fsanitize=thread)
target_link_libraries(tap_threads PRIVATE fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(tap_threads.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(tap_threads PROPERTIES UNITY_BUILD ${GRAPHBENCH_UNITY} UNITY_BUILD_BATCH_SIZE 0
  OUTPUT_NAME libgraphbench-tap.so-in-threads # by this name the runner sees that it has the tap
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(worker_tests tap_threads)
target_compile_definitions(worker_tests PRIVATE GRAPHBENCH_HAS_TAP_THREADS)
