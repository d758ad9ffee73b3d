#pragma once

#include <string>

#include "bench/protocol/events.h"
#include "support/shared_library.h"

namespace graphbench::probe {

/// Read-only questions to NVML, which comes with the driver and is loaded at run time.
class Nvml {
 public:
  /// Throws if NVML is absent or does not start.
  Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  // A fact that NVML cannot give reads "unknown", with the cause.

  /// What bears on a benchmark's figures.
  [[nodiscard]] protocol::Facts describe_gpu(const std::string& pci_address) const;
  /// What bears on how a GPU starts.
  [[nodiscard]] protocol::Facts describe_setup(unsigned index) const;
  [[nodiscard]] protocol::Facts describe_system() const;
  [[nodiscard]] unsigned count_gpus() const;

 private:
  using Device = void*;

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const;
  [[nodiscard]] protocol::Facts describe_use(Device device) const;
  /// For a function that gives a mode and a second number.
  [[nodiscard]] std::string mode(Device device, const char* function) const;
  template <typename... Arguments>
  [[nodiscard]] std::string text(const char* function, Arguments... arguments) const;
  [[nodiscard]] std::string fabric_state(Device device) const;
  [[nodiscard]] std::string clock(Device device, const char* function, unsigned which) const;
  [[nodiscard]] std::string throttle_reasons(Device device) const;
  [[nodiscard]] std::string other_processes(Device device) const;

  SharedLibrary library_{"libnvidia-ml.so.1"};
};

}  // namespace graphbench::probe
