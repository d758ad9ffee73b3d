#pragma once

#include <vector>

#include "analysis/xid.h"
#include "support/clock.h"
#include "support/posix.h"

namespace graphbench::runner {

struct LoggedXid {
  Xid xid;
  /// The log's own clock, which counts from boot.
  Nanoseconds logged_at = 0;
};

/// Reads /dev/kmsg, which many machines allow only to root.
class KernelLog {
 public:
  enum class From { boot, now };
  explicit KernelLog(From from);

  /// Why it cannot be read, if so.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// Those that have come since the last call.
  std::vector<LoggedXid> take_xids();

 private:
  Descriptor log_;
  std::string problem_;
};

}  // namespace graphbench::runner
