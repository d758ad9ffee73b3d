#pragma once

#include <vector>

#include "bench/machine/xid.h"
#include "support/posix.h"

namespace graphbench::runner {

/// Reads /dev/kmsg, which many machines allow only to root.
class KernelLog {
 public:
  enum class From { boot, now };
  explicit KernelLog(From from);

  /// Why it cannot be read, if so.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// Those that have come since the last call.
  std::vector<Xid> take_xids();

 private:
  Descriptor log_;
  std::string problem_;
};

}  // namespace graphbench::runner
