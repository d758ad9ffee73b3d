#include "model/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace graphbench {
namespace {

std::string cause_of_error(int code) {
  return fmt::format("CUDA error {}", code);
}

}  // namespace

Failure Failure::in_phase(std::string name) const {
  Failure placed = *this;
  placed.phase = std::move(name);
  placed.cause = cuda_error == 0 ? "error" : cause_of_error(cuda_error);
  if (kind == Kind::wrong_result) placed.cause = "wrong_result";
  if (kind == Kind::crash) placed.cause = detail;
  if (kind == Kind::exit) placed.cause = "exit";
  if (kind == Kind::timeout) placed.cause = "timeout";
  return placed;
}

std::string Failure::message() const {
  if (kind == Kind::unsupported) return detail;
  if (kind == Kind::interrupted) return fmt::format("{} in phase {}", detail, phase);
  std::string_view verb = "failed";
  if (kind == Kind::wrong_result) verb = "wrong result";
  if (kind == Kind::crash) verb = "crashed";
  if (kind == Kind::exit) verb = "exited";
  if (kind == Kind::timeout) verb = "hung";
  return fmt::format("{} in phase {}: {}", verb, phase, detail);
}

bool Failure::is_lack_of_room() const {
  constexpr std::array kErrors = {2, 46, 805, 806, 807, 808, 809};
  return std::ranges::count(kErrors, cuda_error) > 0;
}

bool Failure::is_gpu_fault() const {
  // The errors after which CUDA's documentation says that the process must be started again, and
  // uncorrectable memory and NVLink errors.
  constexpr std::array kFaults = {214, 220, 700, 702, 710, 714, 715, 716, 717, 718, 719};
  // `cause` is checked too, because a results file does not keep `cuda_error`.
  return !xids.empty() || std::ranges::any_of(kFaults, [&](int code) {
    return code == cuda_error || (!cause.empty() && cause == cause_of_error(code));
  });
}

}  // namespace graphbench
