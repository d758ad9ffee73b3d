#pragma once

#include <array>
#include <string_view>

/// The compilers that run while a program starts, and their caches.
namespace graphbench {

struct Compiler {
  std::string_view name;
  /// A pattern that matches "FILE:FUNCTION" of the Python frames in which the compiler works, or
  /// null. It leaves out frames that only look in the compiler's cache.
  const char* frames = nullptr;
  /// The variables that name the folders of its cache.
  std::array<const char*, 2> cache_variables{};
  const char* advice = nullptr;
  /// The name of another compiler whose cache this one also fills and needs.
  std::string_view also_fills;
};

inline constexpr std::string_view kDriverCompiler = "the driver";
inline constexpr std::string_view kRunTimeCompiler = "NVRTC";
inline constexpr std::string_view kChildCompiler = "a C or CUDA compiler";
/// Matches the process names of kChildCompiler.
inline constexpr const char* kCompilerPrograms =
    R"(^(ptxas.*|nvcc|cicc|cudafe\+\+|nvlink|fatbinary|cc1|cc1plus|clang.*|as|ld|ld\..*|collect2)$)";

inline constexpr const char* kDisabledCacheVariable = "CUDA_CACHE_DISABLE";

/// A compiler that fills another's cache is listed before that other one.
inline constexpr auto kCompilers = std::to_array<Compiler>({
    {kDriverCompiler,
     nullptr,
     {"CUDA_CACHE_PATH"},
     "Build the code for this GPU (nvcc -arch=native, or TORCH_CUDA_ARCH_LIST). Or keep the folder "
     "that CUDA_CACHE_PATH names from one start to the next, with room under CUDA_CACHE_MAXSIZE."},
    {kRunTimeCompiler,
     nullptr,
     {"PYTORCH_KERNEL_CACHE_PATH"},
     "Keep the compiled code, and load that in later starts. PyTorch keeps its own kernels in the "
     "folder that PYTORCH_KERNEL_CACHE_PATH names."},
    {kChildCompiler,
     R"(/torch/utils/cpp_extension\.py:_write_ninja_file_and_build_library$)",
     {"TORCH_EXTENSIONS_DIR"},
     "Compile it when the image is built. PyTorch keeps extensions in the folder that "
     "TORCH_EXTENSIONS_DIR names."},
    {"torch.compile",
     R"(/torch/(_dynamo/convert_frame\.py:_compile|_inductor/compile_fx\.py:_?compile_fx.*)$)",
     {"TORCHINDUCTOR_CACHE_DIR", "VLLM_CACHE_ROOT"},
     "Ship the folders that TORCHINDUCTOR_CACHE_DIR and TRITON_CACHE_DIR name. Tracing the model "
     "is not cached: compile one repeated block instead of the whole, or export it ahead of time.",
     "Triton"},
    {"Triton",
     R"(/triton/(backends/[^/]+/compiler\.py:make_.*|compiler/code_generator\.py:ast_to_ttir|)"
     R"(runtime/build\.py:_build)$)",
     {"TRITON_CACHE_DIR"},
     "Ship the folder that TRITON_CACHE_DIR names, or keep it from one start to the next."},
    {"XLA",
     R"(/jax/_src/compiler\.py:backend_compile.*$)",
     {"JAX_COMPILATION_CACHE_DIR"},
     "Set JAX_COMPILATION_CACHE_DIR to a folder that is kept. It takes only what took a second to "
     "compile, unless JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS is 0."},
    {"Numba",
     R"(/numba/(core|cuda|cuda/core)/(compiler\.py:_?compile.*|codegen\.py:.*)$)",
     {"NUMBA_CACHE_DIR"},
     "Give cache=True to the decorator, and keep the folder that NUMBA_CACHE_DIR names."},
    {"CuPy",
     R"(/cupy/cuda/compiler\.py:(compile|compile_using_nvcc)$)",
     {"CUPY_CACHE_DIR"},
     "Ship the folder that CUPY_CACHE_DIR names, or keep it from one start to the next."},
});

}  // namespace graphbench
