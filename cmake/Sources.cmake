# graphbench_sources(TARGET LEVEL [GLOB...]): gives TARGET the .cpp files of this folder, or those
# that the globs match.
#
# Headers take most of a compiler's time, so a target's files are compiled as one. Names in their
# unnamed namespaces must therefore differ, as must those of one unit of LintUnits.cmake.
#
# LEVEL is the optimisation in a release build: O3 for code that is timed, O2 or O1 for code that
# reads or judges large files, Og for code that mostly waits, and O0 for tests.
function(graphbench_sources target level)
  set(globs ${ARGN})
  if(NOT globs)
    set(globs *.cpp)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${globs})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    list(FILTER sources EXCLUDE REGEX /main.cpp$)
  endif()
  target_sources(${target} PRIVATE ${sources})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-${level}>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GRAPHBENCH_UNITY}
    UNITY_BUILD_BATCH_SIZE 0 GRAPHBENCH_GLOBBED_SOURCES "${sources}")
endfunction()

# graphbench_library(NAME LEVEL LIBRARY...): this folder as the library graphbench_NAME.
function(graphbench_library name level)
  add_library(graphbench_${name} STATIC)
  graphbench_sources(graphbench_${name} ${level})
  target_link_libraries(graphbench_${name} PUBLIC ${ARGN})
endfunction()
