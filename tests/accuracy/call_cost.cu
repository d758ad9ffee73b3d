// A user's program that makes calls through the tap and round it by turns, and prints what the tap
// adds to each. Run it under graphbench. It appends to the file that its argument names.
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace {

__global__ void empty() {}

void check(int error) {
  if (error != 0) std::abort();
}

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// A block is short enough to fit in the driver's queue.
template <typename Function, typename... Arguments>
void compare(std::ostream& out, const char* symbol, Arguments... arguments) {
  constexpr int kBlocks = 400;
  constexpr int kCalls = 200;
  const auto time_block = [&](const char* library) {
    auto* function = reinterpret_cast<Function*>(dlsym(dlopen(library, RTLD_NOW), symbol));
    const auto began = std::chrono::steady_clock::now();
    for (int call = 0; call < kCalls; ++call) check(function(arguments...));
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - began;
    check(cudaDeviceSynchronize());
    return took.count() / kCalls;
  };
  std::vector<double> bare;
  std::vector<double> added;
  for (int block = 0; block < kBlocks; ++block) {
    bare.push_back(time_block("libgraphbench-driver.so"));
    added.push_back(time_block("libcuda.so.1") - bare.back());
  }
  out << symbol << " takes " << median(bare) << " us, and the tap adds " << median(added) << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  check(static_cast<int>(argc != 2));
  std::ofstream out(argv[1], std::ios::app);
  cudaStream_t stream = nullptr;
  cudaFunction_t kernel = nullptr;
  void* memory = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaGetFuncBySymbol(&kernel, reinterpret_cast<void*>(empty)));
  check(cudaMalloc(&memory, 8));
  const auto address = reinterpret_cast<CUdeviceptr>(memory);
  compare<decltype(cuLaunchKernel)>(out, "cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, stream,
                                    nullptr, nullptr);
  compare<decltype(cuMemsetD32Async)>(out, "cuMemsetD32Async", address, 0, 1, stream);
  compare<decltype(cuMemcpyAsync)>(out, "cuMemcpyAsync", address, address + 4, 4, stream);
  compare<decltype(cuStreamSynchronize)>(out, "cuStreamSynchronize", stream);
}
