// A user's CUDA program, for the fake driver. Its script's places are "imports", "initialized" and
// "work". It loads the library that its argument names.
#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <cstdio>

#include "tests/fakes/script.h"

int main(int argc, char** argv) {
  fake::arrive("imports");
  if (argc > 1 && dlopen(argv[1], RTLD_NOW) == nullptr) return 1;
  // The header of a fat binary of 3,000 bytes, in the wrapper that nvcc gives it.
  const std::array<std::uint64_t, 2> header = {0x0010'0001'ba55'ed50, 3000};
  const std::array<std::uintptr_t, 2> image = {0x1'4662'43b1,
                                               reinterpret_cast<std::uintptr_t>(&header)};
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  if (cuInit(0) != CUDA_SUCCESS || fake::arrive("initialized") != 0 ||
      cuDevicePrimaryCtxRetain(&context, 0) != CUDA_SUCCESS ||
      cuModuleLoadData(&module, &image) != CUDA_SUCCESS ||
      cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr) != CUDA_SUCCESS) {
    std::puts("no CUDA today");
    return 1;
  }
  return fake::arrive("work");
}
