#pragma once

#include "support/posix.h"

namespace graphbench::runner {

/// Turns SIGINT, SIGTERM and SIGHUP into something to poll, so that a run ends with its results
/// saved. The signals stay blocked for the rest of the process.
class Interrupts {
 public:
  Interrupts();

  /// Readable when a signal is waiting.
  [[nodiscard]] int descriptor() const { return signals_.get(); }
  /// Takes in any waiting signal. Returns the first that ever came, or 0.
  int received();

 private:
  Descriptor signals_;
  int first_ = 0;
};

}  // namespace graphbench::runner
