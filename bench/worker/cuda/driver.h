#pragma once

#include <cuda.h>

#include <string>

#include "support/shared_library.h"

namespace graphbench::worker {

/// A driver API function, which carries its name for error messages.
template <typename Signature>
struct DriverFunction {
  Signature* address;
  const char* name;
};

/// libcuda.so.1, opened at run time so that loading it can be timed and another can be chosen.
class Driver {
 public:
  /// An empty `folder` means the system's driver.
  explicit Driver(const std::string& folder);

  template <typename Signature>
  DriverFunction<Signature> get(const char* name) const {
    return {library_.get<Signature>(name), name};
  }

  /// Calls the function, and throws FailureError unless it succeeds.
  template <typename Signature, typename... Arguments>
  void call(DriverFunction<Signature> function, Arguments... arguments) const {
    check(function.address(arguments...), function.name);
  }

  void check(CUresult result, const char* call) const;

  /// Launches one thread of a kernel that takes no argument, and waits for it.
  void run_kernel(CUfunction kernel) const;

  /// Throws FailureError unless this is the only libcuda in the process.
  void check_sole_copy() const;

  /// The path of the driver's file, even if a tool stands in front of it.
  [[nodiscard]] std::string path() const;

 private:
  std::string folder_;
  SharedLibrary library_;
};

#define GRAPHBENCH_QUOTE(name) #name
/// cuda.h renames some functions to their current versions; this looks up the renamed symbol.
#define GRAPHBENCH_DRIVER_FUNCTION(driver, name) \
  (driver).get<decltype(name)>(GRAPHBENCH_QUOTE(name))

}  // namespace graphbench::worker
