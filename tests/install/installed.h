#pragma once

#include "tests/harness/results.h"

namespace graphbench::test {

/// An installation, moved to another folder.
class Installed : public RunTest {
 protected:
  void SetUp() override {
    cmake({"--install", GRAPHBENCH_BUILD, "--prefix", scratch.path("first")});
    std::filesystem::rename(scratch.path("first"), prefix.path() / "moved");
  }

  static void cmake(const Arguments& arguments) {
    const Finished finished = run_program(Arguments{GRAPHBENCH_CMAKE} + arguments);
    ASSERT_EQ(finished.status, 0) << finished.out << finished.err;
  }

  [[nodiscard]] std::string path(const std::string& name) const {
    return prefix.path() / "moved" / name;
  }

  // nvcc cannot build where a path has a quote in it, as those of `scratch` have.
  TemporaryFolder prefix{"graphbench"};
};

}  // namespace graphbench::test
