#pragma once

#include "bench/protocol/sender.h"

namespace graphbench::probe {

/// Sends NVML's answers about the GPU at that address, or about the machine and every GPU with
/// "all". It only reads. Throws if NVML is absent or does not start.
void describe_gpus(const std::string& pci_address, bool has_mps, const protocol::Sender& sender);

}  // namespace graphbench::probe
