# Which GPU code the build holds, and how to embed a module for the driver API.

# SASS runs on every later GPU of its major version, so the first of each major covers them all.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code
  OUTPUT_VARIABLE listed_code COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" listed_architectures "${listed_code}")
list(SORT listed_architectures COMPARE NATURAL)
set(sass_architectures "")
set(previous_major 6) # Volta (7) is the oldest that is built for
foreach(architecture IN LISTS listed_architectures)
  math(EXPR major "${architecture} / 10")
  if(major GREATER previous_major)
    list(APPEND sass_architectures ${architecture})
    set(previous_major ${major})
  endif()
endforeach()

# The oldest PTX compiles for any GPU; 90 keeps the instructions that begin with Hopper.
list(GET sass_architectures 0 oldest_architecture)
set(ptx_architectures ${oldest_architecture} 90)

list(TRANSFORM sass_architectures APPEND -real OUTPUT_VARIABLE GRAPHBENCH_CUDA_ARCHITECTURES)
set(sass_flags "")
set(ptx_flags "")
foreach(architecture IN LISTS sass_architectures)
  list(APPEND sass_flags -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
foreach(architecture IN LISTS ptx_architectures)
  list(APPEND ptx_flags -gencode=arch=compute_${architecture},code=compute_${architecture})
  list(APPEND GRAPHBENCH_CUDA_ARCHITECTURES ${architecture}-virtual)
endforeach()
set(GRAPHBENCH_CUDA_ARCHITECTURES ${GRAPHBENCH_CUDA_ARCHITECTURES} CACHE INTERNAL "")

# Compiles SOURCE to a fat binary with only SASS or only PTX (KIND), and links it into TARGET as
# the bytes named SYMBOL.
function(graphbench_embed_module target symbol source kind)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.fatbin)
  set(embedder ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp)
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  add_custom_command(OUTPUT ${image}
    COMMAND ${CMAKE_CUDA_COMPILER} ${host_compiler} --fatbin -std=c++17 -Wno-deprecated-gpu-targets
      ${${kind}_flags} -o ${image} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source} VERBATIM)
  file(CONFIGURE OUTPUT ${embedder} CONTENT [[
asm(R"(.pushsection .rodata
.balign 64
.global @symbol@
@symbol@:
.incbin "@image@"
.popsection)");
]] @ONLY)
  set_source_files_properties(${embedder} PROPERTIES OBJECT_DEPENDS ${image})
  target_sources(${target} PRIVATE ${embedder} ${image})
endfunction()
