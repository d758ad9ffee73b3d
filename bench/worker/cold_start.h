#pragma once

#include "bench/protocol/request.h"
#include "bench/worker/cuda/context_switch.h"
#include "bench/worker/timing/phases.h"

namespace graphbench::worker {

inline constexpr const char* kRuntimePhase = "Runtime";
inline constexpr const char* kLargeModulePhase = "LargeModuleLoad";
inline constexpr const char* kPtxModulePhase = "PtxModuleLoad";

/// Brings CUDA up through the driver API, one timed phase after another. The context and the module
/// stay to the end of the process, as in most programs, so that Init/Exit times their teardown.
class ColdStart {
 public:
  /// Runs the LoadDriver phase.
  ColdStart(Phases& phases, const protocol::Request& request);

  /// Runs the phases from cuInit to FirstKernel. Throws Unsupported if the GPUs are not as the
  /// request needs.
  void reach_first_kernel();
  /// The Runtime phase: starts cudart on the same context.
  void start_runtime();
  /// Runs `phase` if it is one of the optional phases that follow the first kernel. It ignores any
  /// other.
  void run_optional_phase(const std::string& phase);

  // This and the next two are the steps of reach_first_kernel(). They are public for the check of
  // several GPUs.
  void initialize();
  /// `wanted` is a CUDA ordinal or a GPU's UUID. Returns the ordinal.
  int choose_device(const std::string& wanted);
  /// Runs the phases from Context to FirstKernel. Returns the kernel.
  CUfunction run_first_kernel();
  [[nodiscard]] int device_count() const { return device_count_; }
  /// Whether the GPU's compute mode keeps processes from using it side by side.
  [[nodiscard]] bool is_exclusive() const;
  /// Returns an empty text if the driver does not give it.
  [[nodiscard]] std::string pci_address() const;

  /// Returns nothing if the GPU admits no second context. The facts then say why.
  std::optional<ContextSwitch> make_context_switch();

  [[nodiscard]] const Driver& driver() const { return *driver_; }
  /// The driver and the GPU, for the JSON context.
  [[nodiscard]] protocol::Facts facts() const;

 private:
  struct Module {
    CUmodule handle = nullptr;
    CUfunction kernel = nullptr;
    CUresult result = CUDA_SUCCESS;
    Clocks load_took;
  };

  void create_context();
  Module load_module(const std::string& phase, const void* image);
  void load_further_module(const std::string& phase, const void* image);
  [[noreturn]] void beat_until_killed();
  void check_one_run(const Module& module) const;
  [[nodiscard]] std::optional<int> attribute(CUdevice_attribute which) const;
  [[nodiscard]] std::string compute_capability() const;
  [[nodiscard]] std::optional<std::string> uuid_of(CUdevice device) const;

  Phases& phases_;
  const protocol::Request& request_;
  std::optional<Driver> driver_;
  int device_count_ = 0;
  int ordinal_ = 0;
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  bool compiled_from_ptx_ = false;
  std::string no_second_context_;
};

}  // namespace graphbench::worker
