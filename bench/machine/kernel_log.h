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

  /// Why the log cannot be read. It is empty if the log can be.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// Returns the Xids that were logged since the last call.
  std::vector<Xid> take_xids();

 private:
  Descriptor log_;
  std::string problem_;
};

}  // namespace graphbench::runner
