#include "kernels/nodes.h"

#include <array>

#include "kernels/checked_node_device.h"

namespace graphbench::kernels {
namespace {

__global__ void empty_kernel() {}

__global__ void checked_kernel(CheckedNode self) {
  check_in(self);
}

__global__ void overlapping_kernel(CheckedNode self) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
  check_in(self);
}

template <std::size_t kBytes>
struct Padded {
  CheckedNode node;
  std::array<char, kBytes - sizeof(CheckedNode)> padding;
};

template <std::size_t kBytes>
__global__ void decoder_kernel(Padded<kBytes> self) {
  check_in(self.node);
}

template <std::size_t kBytes>
KernelCall padded(const CheckedNode& node) {
  return {decoder_kernel<kBytes>, Padded<kBytes>{node, {}}};
}

}  // namespace

KernelCall empty() {
  return KernelCall(empty_kernel);
}

KernelCall checked(const CheckedNode& node) {
  return {checked_kernel, node};
}

KernelCall decoder_step(const CheckedNode& node) {
  // Small for element-wise steps, and large for matrix products and attention, which pass structs.
  constexpr std::array kLayer = {padded<56>,   padded<368>, padded<96>,  padded<112>,
                                 padded<1024>, padded<128>, padded<384>, padded<48>,
                                 padded<64>,   padded<512>, padded<72>,  padded<400>};
  return kLayer.at(node.node % kLayer.size())(node);
}

KernelCall overlapping(const CheckedNode& node) {
  return {overlapping_kernel, node};
}

}  // namespace graphbench::kernels
