# Library headers take most of clang-tidy's time, so tools/lint reads the files of several targets
# as one. The targets here give it compile commands for that, and are never built.

function(graphbench_lint_unit name)
  add_library(lint_${name} OBJECT EXCLUDE_FROM_ALL)
  set_target_properties(lint_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      continue()
    endif()
    get_target_property(sources ${target} GRAPHBENCH_GLOBBED_SOURCES)
    target_sources(lint_${name} PRIVATE ${sources})
    # Clang's analyzer reads included .cpp files only from a file with this word in its name.
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP UnifiedSource)
    target_compile_definitions(lint_${name} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_include_directories(lint_${name} SYSTEM PRIVATE
      $<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^${PROJECT_SOURCE_DIR}$>)
  endforeach()
endfunction()

set(analysis support model statistics formats compare trends report sweep ci recording explain export
  trace audit)
set(runner protocol control process machine tools versions targets schedule doctor)
set(worker cupti cuda timing work replay profiling worker)
foreach(libraries analysis runner worker)
  list(TRANSFORM ${libraries} PREPEND graphbench_)
endforeach()

graphbench_lint_unit(analysis ${analysis})
graphbench_lint_unit(runner ${runner} graphbench)
graphbench_lint_unit(probe graphbench-probe)
graphbench_lint_unit(start_control graphbench-start-control)
graphbench_lint_unit(unit_tests graphbench_harness unit_tests verdict_study)
graphbench_lint_unit(program_tests command_tests worker_tests gpu_tests install_tests command_speed)
if(GRAPHBENCH_CUDA)
  graphbench_lint_unit(worker ${worker})
  graphbench_lint_unit(tap graphbench-tap)
  graphbench_lint_unit(cases graphbench-worker)
endif()
