// A module of its own, because drivers before CUDA 12.4 cannot load cudaGraphSetConditional.
#include "kernels/conditional.h"

#include "kernels/loop_device.h"

namespace graphbench::kernels {
namespace {

struct WhileLoop {
  Loop loop;
  Condition condition;
};

__global__ void while_trip_kernel(WhileLoop self) {
  cudaGraphSetConditional(self.condition, end_trip(self.loop) ? 1 : 0);
}

__global__ void arm_kernel(Condition condition) {
  cudaGraphSetConditional(condition, 1);
}

__global__ void decide_kernel(Decision self) {
  if (self.state->awaited != 0) ++self.state->mistakes;
  self.state->awaited = self.awaited;
  ++self.state->decisions;
  if (self.sets_condition) cudaGraphSetConditional(self.condition, self.value);
}

__global__ void branch_kernel(Branch self) {
  if (self.state->awaited != self.index + 1) ++self.state->mistakes;
  self.state->awaited = 0;
  ++self.state->branches_run;
  if (self.clears_condition) cudaGraphSetConditional(self.condition, 0);
}

}  // namespace

KernelCall while_trip(const Loop& loop, Condition condition) {
  return {while_trip_kernel, WhileLoop{loop, condition}};
}

KernelCall arm(Condition condition) {
  return {arm_kernel, condition};
}

KernelCall decide(const Decision& decision) {
  return {decide_kernel, decision};
}

KernelCall take_branch(const Branch& branch) {
  return {branch_kernel, branch};
}

}  // namespace graphbench::kernels
