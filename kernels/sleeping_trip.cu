#include "kernels/sleeping_trip.h"

namespace graphbench::kernels {
namespace {

constexpr unsigned kSleepNanoseconds = 1'000'000;

__global__ void sleeping_trip_kernel(SleepingTrip self) {
  __nanosleep(kSleepNanoseconds);
  ++*self.runs;
  cudaGraphSetConditional(self.condition, 0);
}

}  // namespace

KernelCall sleeping_trip(const SleepingTrip& trip) {
  return {sleeping_trip_kernel, trip};
}

}  // namespace graphbench::kernels
