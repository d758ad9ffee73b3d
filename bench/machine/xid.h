#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/clock.h"

namespace graphbench {

/// An error that the NVIDIA driver reported in the kernel's log.
struct Xid {
  int code = 0;
  /// The address as the log gives it, such as "0000:4f:00".
  std::string pci_address;
  std::optional<int> pid;
  /// The log's message, from "NVRM:" on.
  std::string text;
  /// On the log's own clock, which counts from boot.
  Nanoseconds logged_at = 0;
};

/// Nothing if the line holds no Xid.
std::optional<Xid> parse_xid(std::string_view line);

/// Whether two spellings mean one device, such as "0000:4f:00" and NVML's "00000000:4F:00.0".
bool is_same_pci_device(std::string_view first, std::string_view second);

}  // namespace graphbench
