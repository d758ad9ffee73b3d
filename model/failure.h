#pragma once

#include <stdexcept>
#include <string>

namespace graphbench {

/// Why a process gave no result. Whoever finds the failure sets the first three fields, and the
/// runner adds the rest.
struct Failure {
  enum class Kind {
    error,
    wrong_result,
    unproven,  ///< the process is not what its rows claim, so none of its samples count
    no_driver,
    no_gpu,
    bad_request,
    crash,
    exit,
    timeout,
    interrupted,  ///< by a signal to graphbench, or by the end of its budget
    unsupported,  ///< this machine cannot do the work, so its rows are skipped
  };
  Kind kind = Kind::error;
  /// For a crash, the name of the signal.
  std::string detail;
  /// The code, if a CUDA call returned one.
  int cuda_error = 0;

  std::string phase;
  /// What results are grouped by: a signal's name, "timeout", "CUDA error 700"...
  std::string cause;
  /// The end of what the process wrote.
  std::string output;
  /// The errors that the driver wrote to the kernel's log while the process ran, one per line.
  std::string xids;

  /// Returns a copy with `phase` and `cause` set.
  [[nodiscard]] Failure in_phase(std::string name) const;
  /// Such as "crashed in phase cuInit: SIGSEGV".
  [[nodiscard]] std::string message() const;
  /// Whether the process was killed for taking too long, or to end the run.
  [[nodiscard]] bool was_stopped() const {
    return kind == Kind::timeout || kind == Kind::interrupted;
  }
  /// Whether the GPU itself hit an error, such as an illegal address.
  [[nodiscard]] bool is_gpu_fault() const;
  /// Whether the GPU is out of memory, admits only one process, or has no room left under MPS.
  [[nodiscard]] bool is_lack_of_room() const;

  bool operator==(const Failure&) const = default;
};

/// An exception that carries a Failure.
class FailureError : public std::runtime_error {
 public:
  FailureError(Failure::Kind kind, const std::string& detail, int cuda_error = 0)
      : std::runtime_error(detail), failure{kind, detail, cuda_error} {}

  Failure failure;
};

/// Throwing this skips the row in progress. The message says what the row needs.
class Unsupported : public FailureError {
 public:
  explicit Unsupported(const std::string& need) : FailureError(Failure::Kind::unsupported, need) {}
};

}  // namespace graphbench
