#pragma once

#include "bench/worker/driver.h"
#include "bench/worker/phases.h"

namespace graphbench::worker {

inline constexpr const char* kRuntimePhase = "Runtime";

/// Brings CUDA up through the driver API, one timed phase after another. The context and the module
/// stay to the end of the process, as in most programs, so that Init/Exit times their teardown.
class ColdStart {
 public:
  /// The LoadDriver phase.
  ColdStart(Phases& phases, const std::string& driver_folder);

  /// From cuInit to FirstKernel. `device` is an ordinal or a UUID.
  void reach_first_kernel(const std::string& device);
  /// The Runtime phase: starts cudart on the same context.
  void start_runtime();

  [[nodiscard]] const Driver& driver() const { return *driver_; }
  /// The driver and the GPU, for the JSON context.
  [[nodiscard]] protocol::Facts facts() const;

 private:
  void choose_device(const std::string& wanted);
  void create_context();
  void load_module();
  void run_first_kernel();
  [[nodiscard]] std::string uuid_of(CUdevice device) const;

  Phases& phases_;
  std::optional<Driver> driver_;
  int device_count_ = 0;
  int ordinal_ = 0;
  CUdevice device_ = 0;
  CUmodule module_ = nullptr;
  CUfunction kernel_ = nullptr;
  bool compiled_from_ptx_ = false;
};

}  // namespace graphbench::worker
