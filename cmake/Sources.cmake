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

# graphbench_compile_together(NAME LIBRARY...): compiles libraries of one level, and of one unit of
# LintUnits.cmake, as one. They then share the code of their templates, which saves a third of the
# time. Their own archives are left empty.
function(graphbench_compile_together name)
  if(NOT GRAPHBENCH_UNITY)
    return()
  endif()
  list(TRANSFORM ARGN PREPEND graphbench_ OUTPUT_VARIABLE libraries)
  get_target_property(options graphbench_${ARGV1} COMPILE_OPTIONS)
  add_library(unit_${name} STATIC)
  set_target_properties(unit_${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 COMPILE_OPTIONS "${options}")
  foreach(library IN LISTS libraries)
    get_target_property(own_options ${library} COMPILE_OPTIONS)
    if(NOT own_options STREQUAL options)
      message(FATAL_ERROR "${library} has other options than the rest of unit_${name}.")
    endif()
    get_target_property(sources ${library} GRAPHBENCH_GLOBBED_SOURCES)
    set_source_files_properties(${sources} TARGET_DIRECTORY ${library} PROPERTIES HEADER_FILE_ONLY ON)
    target_sources(unit_${name} PRIVATE ${sources})
    target_link_libraries(unit_${name} PUBLIC ${library})
    target_link_libraries(${library} INTERFACE unit_${name})
  endforeach()
endfunction()
