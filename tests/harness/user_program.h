#pragma once

#include "tests/harness/results.h"

namespace graphbench::test {

inline constexpr const char* kGraphProgram = GRAPHBENCH_FAKES "/graph_program";

/// Measures small real programs on the fake driver.
class UserProgramTest : public RunTest {
 protected:
  /// `steps` are the arguments of graph_program.
  [[nodiscard]] Finished measure(const Arguments& flags, const Arguments& steps,
                                 const std::string& script = "") const {
    return run(
        Arguments{kUseFakeDriver, kUseFakeCupti} + flags + Arguments{"--", kGraphProgram} + steps,
        script);
  }

  /// The first sample of "Program/NAME/profiler:STATE".
  [[nodiscard]] Json sample(const std::string& name, const std::string& state = "none") const {
    return rows("Program/" + name + "/profiler:" + state).at(0);
  }

  [[nodiscard]] double milliseconds(const std::string& name,
                                    const std::string& state = "none") const {
    return sample(name, state).at("real_time").get<double>() / 1000;
  }
};

}  // namespace graphbench::test
