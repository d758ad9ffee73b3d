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

# The oldest PTX compiles for any GPU; 90 keeps the instructions that begin with Hopper. SASS is
# made from those two, because a pass of the compiler's front end for each would triple the time.
list(GET sass_architectures 0 oldest_architecture)
set(before_hopper compute_${oldest_architecture})
set(from_hopper compute_90)
foreach(architecture IN LISTS sass_architectures)
  if(architecture LESS 90)
    string(APPEND before_hopper ,sm_${architecture})
  else()
    string(APPEND from_hopper ,sm_${architecture})
  endif()
endforeach()

function(graphbench_cuda_code target)
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF CUDA_STANDARD 17)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${GRAPHBENCH_CUDA_FLAGS}>")
endfunction()
set(GRAPHBENCH_CUDA_FLAGS -Wno-deprecated-gpu-targets
  "-gencode=arch=compute_${oldest_architecture},code=[${before_hopper}]"
  "-gencode=arch=compute_90,code=[${from_hopper}]" CACHE INTERNAL "")

# Embedded modules are plain, so one front-end pass serves every architecture.
list(JOIN sass_architectures ",sm_" sass_codes)
set(sass_flags -arch=compute_${oldest_architecture} -code=sm_${sass_codes} --threads=0)
set(ptx_flags -arch=compute_${oldest_architecture} -code=compute_${oldest_architecture})

# Compiles module.cu with KERNELS kernels to a fat binary of one KIND, sass or ptx, and links it
# into TARGET as the bytes named graphbench_KIND_KERNELS.
function(graphbench_embed_module target kind kernels)
  set(symbol graphbench_${kind}_${kernels})
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.fatbin)
  set(embedder ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp)
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  add_custom_command(OUTPUT ${image}
    COMMAND ${CMAKE_CUDA_COMPILER} ${host_compiler} --fatbin -std=c++17 -Wno-deprecated-gpu-targets
      ${${kind}_flags} -DMODULE_KERNELS=${kernels} -o ${image} ${CMAKE_CURRENT_SOURCE_DIR}/module.cu
    DEPENDS module.cu VERBATIM)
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
