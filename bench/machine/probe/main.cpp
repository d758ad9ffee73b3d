// graphbench-probe PCI_ADDRESS|all|driver [mps]: reads the state of GPUs for the runner, or finds
// the driver library. It is a process of its own because NVML can freeze, and because it keeps the
// GPU initialised for as long as it is loaded.
#include <cstdio>
#include <sstream>

#include "bench/machine/probe/nvml.h"
#include "bench/protocol/request.h"
#include "bench/protocol/sender.h"
#include "bench/protocol/tap.h"
#include "model/fact_keys.h"
#include "support/posix.h"
#include "support/shared_library.h"

namespace graphbench::probe {
namespace {

/// Reads the module's version and kind from a line such as
/// "NVRM version: NVIDIA UNIX [Open] Kernel Module for x86_64  580.95.05  Release Build ...".
protocol::ProbeAnswers describe_kernel_module() {
  const std::string text = read_system_file(host_path("/proc/driver/nvidia/version")).value_or("");
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word.find('.') != std::string::npos &&
        word.find_first_not_of("0123456789.") == std::string::npos) {
      const bool is_open = text.find("Open Kernel") != std::string::npos;
      return {.facts = {{kKernelModuleKey, word},
                        {kKernelModuleKindKey, is_open ? "open" : "proprietary"}}};
    }
  }
  return {.unread = {{kKernelModuleKey,
                      "/proc/driver/nvidia is absent, as it is with no kernel module loaded"}}};
}

void report_driver(const protocol::Sender& sender) {
  try {
    sender.send(protocol::Facts{{{kDriverLibraryKey, SharedLibrary("libcuda.so.1").path()}}});
    sender.send(protocol::Done{Clocks::now()});
  } catch (const LibraryError& error) {
    sender.send(Failure{Failure::Kind::no_driver, error.what()});
  }
}

void report(const std::string& pci_address, bool has_mps) {
  const protocol::Sender sender(protocol::kEventDescriptor);
  if (pci_address == protocol::kDriverQuery) return report_driver(sender);
  sender.send(describe_kernel_module());
  if (!pci_address.empty()) {
    sender.send(protocol::PhaseEntered{"NVML"});
    try {
      describe_gpus(pci_address, has_mps, sender);
    } catch (const std::runtime_error& error) {
      return sender.send(Failure{Failure::Kind::error, error.what()});
    }
  }
  sender.send(protocol::Done{Clocks::now()});
}

}  // namespace
}  // namespace graphbench::probe

int main(int argc, char** argv) {
  try {
    graphbench::probe::report(argc > 1 ? argv[1] : "",
                              argc > 2 && std::string_view(argv[2]) == "mps");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "graphbench-probe is started by graphbench: %s\n", error.what());
    return 2;
  }
}
